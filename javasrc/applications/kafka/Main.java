package workload;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.record.CompressionType;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.SimpleRecord;

/** Starts clients against a socket of its own that never answers, and compresses batches. */
public class Main {
    public static void main(String[] args) throws Exception {
        try (ServerSocket broker = new ServerSocket(0, 10, InetAddress.getByName("127.0.0.1"))) {
            Map<String, Object> settings = Map.of(
                    "bootstrap.servers", "127.0.0.1:" + broker.getLocalPort(),
                    "max.block.ms", "200",
                    "key.serializer", "org.apache.kafka.common.serialization.StringSerializer",
                    "value.serializer", "org.apache.kafka.common.serialization.StringSerializer",
                    "key.deserializer", "org.apache.kafka.common.serialization.StringDeserializer",
                    "value.deserializer", "org.apache.kafka.common.serialization.StringDeserializer");
            KafkaProducer<String, String> producer = new KafkaProducer<>(settings);
            producer.send(new ProducerRecord<>("orders", "tea"));
            producer.close(Duration.ZERO);
            new KafkaConsumer<String, String>(settings).close(Duration.ZERO);
        }
        for (CompressionType type : CompressionType.values()) {
            MemoryRecords batch = MemoryRecords.withRecords(type, new SimpleRecord("tea".getBytes()));
            batch.records().forEach(record -> System.out.println(type + " " + record.valueSize()));
        }
        System.out.println("workload done");
    }
}
