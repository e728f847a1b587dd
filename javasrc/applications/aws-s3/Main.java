package workload;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Lists the buckets of a stand-in for S3. The client takes no setting from its surroundings. */
public class Main {
    static final String BUCKETS = "<ListAllMyBucketsResult><Buckets><Bucket><Name>workload done</Name></Bucket>"
            + "</Buckets></ListAllMyBucketsResult>";

    public static void main(String[] args) throws Exception {
        System.setProperty("aws.disableEc2Metadata", "true");
        System.setProperty("aws.configFile", "absent");
        System.setProperty("aws.sharedCredentialsFile", "absent");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(BUCKETS.getBytes());
            exchange.close();
        });
        server.start();
        try (S3Client s3 = S3Client.builder().region(Region.EU_WEST_1)
                .endpointOverride(URI.create("http://127.0.0.1:" + server.getAddress().getPort()))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create("made", "up")))
                .build()) {
            System.out.println(s3.listBuckets().buckets().get(0).name());
        } finally {
            server.stop(0);
        }
    }
}
