package web;

import common.Visits;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import library.Library;

/** Each deployment has its own copy of this class, and so its own count. */
@WebServlet("/greeting")
public class Greeting extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static int own;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.getWriter().print("library " + Library.version() + ", visit " + ++own + " of "
                + Visits.COUNT.incrementAndGet());
    }
}
