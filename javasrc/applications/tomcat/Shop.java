package workload;

import org.apache.commons.text.WordUtils;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.support.AbstractAnnotationConfigDispatcherServletInitializer;

/** A web application with no web.xml: Spring's initialiser finds this class. */
public class Shop extends AbstractAnnotationConfigDispatcherServletInitializer {
    @EnableWebMvc
    @ComponentScan
    public static class Wiring {}

    @RestController
    public static class Titles {
        @GetMapping("/title")
        public String title() {
            return WordUtils.capitalize("a short title") + ": workload done";
        }
    }

    @Override
    protected Class<?>[] getRootConfigClasses() {
        return null;
    }

    @Override
    protected Class<?>[] getServletConfigClasses() {
        return new Class<?>[] {Wiring.class};
    }

    @Override
    protected String[] getServletMappings() {
        return new String[] {"/"};
    }
}
