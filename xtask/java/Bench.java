// #if M2.1..
import java.io.File;
import java.nio.file.Files;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** DL4J's side of the benchmark: each job once to warm the JVM, then the best of several runs. */
final class Bench {
    static void run(File folder, int runs) throws Exception {
        double best = Double.POSITIVE_INFINITY;
        double last = 0;
        for (int run = 0; run <= runs; run++) {
            long start = System.nanoTime();
            INDArray array = Nd4j.readBinary(new File(folder, "array.bin"));
            if (run > 0) best = Math.min(best, (System.nanoTime() - start) / 1e9);
            last = array.getDouble(array.rows() - 1, array.columns() - 1);
            array.close();
        }
        Report report = new Report().with("read-array", new Report().with("seconds", best).with("witness", last));
        Files.writeString(new File(folder, "dl4j.json").toPath(), Report.json(report));
    }
}
// #end
