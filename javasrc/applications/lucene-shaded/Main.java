package workload;

import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;

/** Indexes a sentence with filters that are looked up by name, and finds it. */
public class Main {
    public static void main(String[] args) throws Exception {
        Analyzer analyzer = CustomAnalyzer.builder().withTokenizer("standard").addTokenFilter("porterStem").build();
        Directory directory = FSDirectory.open(Path.of("index"));
        try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(analyzer))) {
            writer.addDocument(List.of(new TextField("text", "workload done", Field.Store.YES)));
        }
        IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(directory));
        int found = searcher.search(new QueryParser("text", analyzer).parse("workloads"), 1).scoreDocs[0].doc;
        System.out.println(searcher.storedFields().document(found).get("text"));
    }
}
