// #if 0.9.1..
import java.io.File;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.deeplearning4j.models.embeddings.inmemory.InMemoryLookupTable;
import org.deeplearning4j.models.embeddings.loader.WordVectorSerializer;
import org.deeplearning4j.models.paragraphvectors.ParagraphVectors;
import org.deeplearning4j.models.sequencevectors.SequenceVectors;
import org.deeplearning4j.models.sequencevectors.serialization.VocabWordFactory;
import org.deeplearning4j.models.word2vec.VocabWord;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.text.documentiterator.LabelsSource;
import org.deeplearning4j.text.sentenceiterator.CollectionSentenceIterator;
import org.deeplearning4j.text.tokenization.tokenizerfactory.DefaultTokenizerFactory;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Word vectors: the fixtures, and the judge's questions about them. */
final class Vectors {
    /** No two words have the same count, so their order is fixed. */
    private static final List<String> SENTENCES = List.of(
            "day caf\u00e9 new+york 42 \u732b", "day caf\u00e9 new+york 42", "day caf\u00e9 new+york", "day caf\u00e9 day caf\u00e9 day");

    static void write(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        for (int size : new int[] {1, 2, 5}) {
            Word2Vec words = new Word2Vec.Builder().minWordFrequency(1).layerSize(size).seed(1).workers(1).negativeSample(size == 5 ? 2 : 0)
                    .iterate(new CollectionSentenceIterator(SENTENCES)).tokenizerFactory(tokenizer()).build();
            words.buildVocab();
            words.lookupTable().resetWeights(true);
            randomize(words);
            fixtures.add("words-" + size + ".zip", "dl4j-word2vec", report(words), file -> WordVectorSerializer.writeWord2VecModel(words, file));
            fixtures.add("table-" + size + ".txt", "dl4j-table", report(words), file -> WordVectorSerializer.writeWordVectors(words.lookupTable(), file));
            fixtures.add("elements-" + size + ".txt", "dl4j-sequence-text", report(words),
                    file -> WordVectorSerializer.writeSequenceVectors(words, new VocabWordFactory(), file));
            if (size == 2) writeOthers(fixtures, words);
        }
        ParagraphVectors paragraphs = new ParagraphVectors.Builder().minWordFrequency(1).layerSize(3).seed(1).workers(1)
                .labelsSource(new LabelsSource(new ArrayList<>(List.of("first one", "second", "third", "fourth"))))
                .iterate(new CollectionSentenceIterator(SENTENCES)).tokenizerFactory(tokenizer()).build();
        paragraphs.buildVocab();
        paragraphs.lookupTable().resetWeights(true);
        randomize(paragraphs);
        fixtures.add("paragraphs.zip", "dl4j-paragraph-vectors", report(paragraphs), file -> WordVectorSerializer.writeParagraphVectors(paragraphs, file));
        fixtures.add("paragraphs.txt", "dl4j-paragraph-text", report(paragraphs), file -> WordVectorSerializer.writeWordVectors(paragraphs, file));
    }

    private static void writeOthers(Fixtures fixtures, Word2Vec words) throws Exception {
        fixtures.add("plain.txt", "dl4j-table", report(words), file -> WordVectorSerializer.writeWordVectors(words, file));
        fixtures.add("vocabulary.txt", "dl4j-vocabulary", report(words), file -> WordVectorSerializer.writeVocabCache(words.vocab(), file));
        fixtures.add("full-model.txt", "dl4j-full-model", report(words), file -> {
            WordVectorSerializer.writeFullModel(words, file.getPath());
            // The second line is a 2 MB table of the sigmoid, which no reader looks at.
            List<String> lines = new ArrayList<>(java.nio.file.Files.readAllLines(file.toPath()));
            lines.set(1, lines.get(1).substring(0, 100));
            java.nio.file.Files.write(file.toPath(), lines);
        });
        // #if beta4..
        fixtures.add("lookup.txt", "dl4j-lookup-table", report(words), file -> WordVectorSerializer.writeLookupTable(words.getLookupTable(), file));
        fixtures.add("sequences.zip", "dl4j-sequence-vectors", report(words), file -> WordVectorSerializer.writeSequenceVectors(words, new FileOutputStream(file)));
        // #end
    }

    /** Training does not repeat exactly, so the tables are set directly. */
    private static void randomize(SequenceVectors<VocabWord> model) {
        var table = (InMemoryLookupTable<VocabWord>) model.lookupTable();
        Random random = new Random(7);
        for (INDArray matrix : new INDArray[] {table.getSyn0(), table.getSyn1(), table.getSyn1Neg()}) {
            for (int row = 0; matrix != null && row < matrix.rows(); row++) {
                for (int column = 0; column < matrix.columns(); column++) matrix.putScalar(row, column, (float) (random.nextGaussian() / Math.pow(10, row)));
            }
        }
    }

    private static DefaultTokenizerFactory tokenizer() {
        DefaultTokenizerFactory factory = new DefaultTokenizerFactory();
        factory.setTokenPreProcessor(new Spaces());
        return factory;
    }

    private static Report report(SequenceVectors<VocabWord> model) {
        List<Object> words = new ArrayList<>();
        for (int index = 0; index < model.vocab().numWords(); index++) {
            VocabWord word = model.vocab().elementAtIndex(index);
            words.add(List.of(word.getWord(), word.isLabel(), word.getElementFrequency(), word.getCodes() == null ? List.of() : word.getCodes()));
        }
        return new Report().with("words", words).tensor("vectors", model.lookupTable().getWeights());
    }

    static Report answer(String question, File file) throws Exception {
        switch (question) {
            case "paragraph-vectors":
                ParagraphVectors paragraphs = WordVectorSerializer.readParagraphVectors(file);
                paragraphs.setTokenizerFactory(tokenizer());
                return report(paragraphs).with("inferred", paragraphs.inferVector(SENTENCES.get(0)).norm2Number().doubleValue());
            // #if beta4..
            case "sequence-vectors":
                return report(WordVectorSerializer.<VocabWord>readSequenceVectors(file, true));
            // #end
            case "sequence-text":
                return report(WordVectorSerializer.readSequenceVectors(new VocabWordFactory(), file));
            default:
                Word2Vec words = WordVectorSerializer.readWord2VecModel(file, true);
                if (question.equals("fit-vectors")) {
                    words.setTokenizerFactory(tokenizer());
                    words.setSentenceIterator(new CollectionSentenceIterator(SENTENCES));
                    words.fit();
                }
                return report(words);
        }
    }
}
// #end
