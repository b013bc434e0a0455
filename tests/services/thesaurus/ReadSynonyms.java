import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.core.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.*;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** Parses a synonym file as Solr does, and prints what each line of a second file expands to. */
public class ReadSynonyms {
    public static void main(String[] files) throws Exception {
        // An analyzer that removes signs must accept the file too.
        new SolrSynonymParser(true, true, new StandardAnalyzer())
            .parse(Files.newBufferedReader(Path.of(files[0])));
        SolrSynonymParser parser = new SolrSynonymParser(true, true, new KeywordAnalyzer());
        parser.parse(Files.newBufferedReader(Path.of(files[0])));
        SynonymMap map = parser.build();
        for (String query : Files.readAllLines(Path.of(files[1]))) {
            Tokenizer source = new KeywordTokenizer();
            source.setReader(new java.io.StringReader(query));
            TokenStream stream = new SynonymGraphFilter(source, map, false);
            CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
            stream.reset();
            TreeSet<String> terms = new TreeSet<>();
            while (stream.incrementToken()) terms.add(term.toString());
            System.out.println(String.join("\t", terms));
        }
    }
}
