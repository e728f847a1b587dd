<%@ page import="org.apache.commons.codec.binary.Hex" %>
<%@ taglib prefix="c" uri="jakarta.tags.core" %>
<c:out value="${title}"/> <%= Hex.encodeHexString(new byte[1]) %>: workload done
