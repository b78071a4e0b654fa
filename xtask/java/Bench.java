// #if M2.1..
import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;
import org.deeplearning4j.models.embeddings.loader.WordVectorSerializer;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;

/** DL4J's side of the benchmark. It replaces the two zips among the inputs with its own. */
final class Bench {
    private static final int RUNS = 5, PATIENCE = 15;

    private interface Witness<T> {
        List<? extends Number> of(T result) throws Exception;
    }

    private interface Writing {
        void to(File file) throws Exception;
    }

    private final Report results = new Report();
    private final File folder;

    private Bench(File folder) {
        this.folder = folder;
    }

    static void run(File folder) throws Exception {
        Bench bench = new Bench(folder);
        bench.arrays();
        bench.models();
        bench.vectors();
        Files.writeString(bench.file("dl4j.json").toPath(), Report.json(bench.results));
    }

    private void arrays() throws Exception {
        measure("read-array", () -> Nd4j.readBinary(file("array.bin")), array -> List.of(last(array)));
        INDArray array = Nd4j.readBinary(file("array.bin"));
        measureWriting("write-array", "array.bin", file -> Nd4j.saveBinary(array, file), file -> {
            CRC32 crc = new CRC32();
            crc.update(Files.readAllBytes(file.toPath()));
            return List.of(crc.getValue());
        });
        NormalizerStandardize normalizer = new NormalizerStandardize();
        measure("fit", () -> {
            normalizer.fit(new DataSet(array, null));
            return normalizer;
        }, fitted -> List.of(last(fitted.getMean()), last(fitted.getStd())));
        measure("transform", () -> {
            normalizer.transform(array);
            return array;
        }, result -> List.of(last(result)));
    }

    private void models() throws Exception {
        Callable<MultiLayerNetwork> load = () -> ModelSerializer.restoreMultiLayerNetwork(file("model.zip"), true);
        Witness<MultiLayerNetwork> witness = loaded -> List.of(last(loaded.params()), last(loaded.getUpdater().getStateViewArray()));
        MultiLayerNetwork model = load.call();
        measureWriting("save-model", "model.zip", file -> ModelSerializer.writeModel(model, file, true), file -> witness.of(model));
        Report loading = measure("load-model", load, witness);
        // Its validator does not look at the weights, so only loading checks a model.
        results.with("validate-model", new Report().with("DL4J", new Report().withAll(loading).with("witness", List.of())));
    }

    private void vectors() throws Exception {
        Witness<Word2Vec> witness = loaded -> {
            INDArray last = loaded.getWordVectorMatrix("w" + (loaded.vocab().numWords() - 1));
            return List.of(loaded.vocab().numWords(), last(last) / last.norm2Number().doubleValue());
        };
        Word2Vec[] kept = new Word2Vec[1];
        measure("load-binary", () -> kept[0] = WordVectorSerializer.readWord2VecModel(file("vectors.bin")), witness);
        measure("nearest", () -> kept[0].wordsNearest("w7", 10), words -> words.stream().map(word -> Integer.parseInt(word.substring(1))).toList());
        measure("load-text", () -> kept[0] = WordVectorSerializer.readWord2VecModel(file("vectors.txt")), witness);
        measureWriting("save-zip", "vectors.zip", file -> WordVectorSerializer.writeWord2VecModel(kept[0], file), file -> witness.of(kept[0]));
        measure("load-zip", () -> WordVectorSerializer.readWord2VecModel(file("vectors.zip"), true), witness);
    }

    private void measureWriting(String job, String name, Writing writing, Witness<File> witness) throws Exception {
        measure(job, () -> {
            writing.to(file(name));
            return file(name);
        }, witness).with("bytes", file(name).length());
    }

    private <T> Report measure(String job, Callable<T> work, Witness<T> witness) throws Exception {
        Report report = new Report();
        double best = Double.POSITIVE_INFINITY, total = 0;
        for (int run = 0; run < RUNS && total < PATIENCE; run++) {
            long start = System.nanoTime();
            T result = work.call();
            double seconds = (System.nanoTime() - start) / 1e9;
            best = Math.min(best, seconds);
            total += seconds;
            if (run == 0) report.with("witness", witness.of(result));
            System.gc();
        }
        results.with(job, new Report().with("DL4J", report.with("seconds", best)));
        return report;
    }

    private File file(String name) {
        return new File(folder, name);
    }

    private static double last(INDArray array) {
        return array.getDouble(array.length() - 1);
    }
}
// #end
