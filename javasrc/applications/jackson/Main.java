package workload;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.google.common.collect.ImmutableList;
import java.time.LocalDate;

/** Turns YAML into JSON, with modules that are found as services. */
public class Main {
    public static class Order {
        @JsonProperty("due")
        public LocalDate date;
        public ImmutableList<String> items;
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper yaml = new ObjectMapper(new YAMLFactory()).findAndRegisterModules();
        Order order = yaml.readValue("due: 2024-02-29\nitems: [tea, milk]\n", Order.class);
        System.out.println(yaml.writeValueAsString(order));
        System.out.println(new ObjectMapper().findAndRegisterModules().writeValueAsString(order));
        System.out.println("workload done");
    }
}
