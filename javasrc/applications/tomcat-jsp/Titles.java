package workload;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.commons.text.WordUtils;

/** Reached through a filter that web.xml names, and answers with a page that uses a tag library. */
@WebServlet("/rewritten")
public class Titles extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
        request.setAttribute("title", WordUtils.capitalize("a short title"));
        request.getRequestDispatcher("/WEB-INF/title.jsp").forward(request, response);
    }
}
