package workload;

import java.io.File;
import java.io.StringWriter;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.reflect.ReflectData;
import org.apache.avro.reflect.ReflectDatumWriter;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.VelocityEngine;

/** Writes a compressed record, reads it back and fills a template from it. */
public class Main {
    public static class Job {
        String name = "workload";
    }

    public static void main(String[] args) throws Exception {
        File file = new File("jobs.avro");
        try (DataFileWriter<Job> writer = new DataFileWriter<>(new ReflectDatumWriter<>(Job.class))) {
            writer.setCodec(CodecFactory.snappyCodec()).create(ReflectData.get().getSchema(Job.class), file);
            writer.append(new Job());
        }
        VelocityContext values = new VelocityContext();
        try (DataFileReader<Object> reader = new DataFileReader<>(file, new GenericDatumReader<>())) {
            values.put("job", reader.next());
        }
        StringWriter text = new StringWriter();
        new VelocityEngine().evaluate(values, text, "status", "$job.get('name') done");
        System.out.println(text);
    }
}
