// #if M2.1..
import java.io.File;
import java.nio.file.Files;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** DL4J's side of the benchmark of predictions: the calls in {@code cases.tsv}, on all cores. */
final class BenchPredictions {
    private static final int RUNS = 5;

    static void run(File folder) throws Exception {
        int threads = Runtime.getRuntime().availableProcessors();
        Nd4j.getEnvironment().setMaxThreads(threads);
        Nd4j.getEnvironment().setMaxMasterThreads(threads);
        Nd4j.factory().blas().setMaxThreads(threads);

        Report times = new Report();
        for (String line : Files.readAllLines(new File(folder, "cases.tsv").toPath())) {
            String[] fields = line.split("\t");
            String name = fields[0];
            if (!name.contains("-call-")) continue;

            Model model = Networks.load(new File(folder, fields[1] + ".zip"));
            INDArray input = Nd4j.createFromNpyFile(new File(folder, name + ".npy"));
            Nd4j.saveBinary(output(model, input).dup('c'), new File(folder, name + ".dl4j.bin"));
            times.with(name, time(model, input, Double.parseDouble(fields[3])));
        }
        Files.writeString(new File(folder, "dl4j.json").toPath(), Report.json(times));
    }

    private static double time(Model model, INDArray input, double roundSeconds) {
        double best = Double.POSITIVE_INFINITY;
        for (int run = 0; run < RUNS; run++) {
            long start = System.nanoTime();
            int calls = 0;
            double seconds;
            do {
                output(model, input);
                calls++;
                seconds = (System.nanoTime() - start) / 1e9;
            } while (seconds < roundSeconds);
            best = Math.min(best, seconds / calls);
        }
        return best;
    }

    private static INDArray output(Model model, INDArray input) {
        if (model instanceof ComputationGraph graph) return graph.outputSingle(input);
        return ((MultiLayerNetwork) model).output(input);
    }
}
// #end
