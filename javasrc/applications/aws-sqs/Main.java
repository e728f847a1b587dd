package workload;

import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.services.sqs.AmazonSQS;
import com.amazonaws.services.sqs.AmazonSQSClientBuilder;
import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;

/** Lists the queues of a stand-in for SQS, with the first version of the SDK. */
public class Main {
    public static void main(String[] args) throws Exception {
        System.setProperty("com.amazonaws.sdk.disableEc2Metadata", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("{\"QueueUrls\": [\"workload done\"]}".getBytes());
            exchange.close();
        });
        server.start();
        String endpoint = "http://127.0.0.1:" + server.getAddress().getPort();
        AmazonSQS sqs = AmazonSQSClientBuilder.standard()
                .withEndpointConfiguration(new EndpointConfiguration(endpoint, "eu-west-1"))
                .withCredentials(new AWSStaticCredentialsProvider(new BasicAWSCredentials("made", "up"))).build();
        System.out.println(sqs.listQueues().getQueueUrls());
        server.stop(0);
    }
}
