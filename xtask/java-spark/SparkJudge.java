import java.io.File;
import java.util.*;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.deeplearning4j.datasets.iterator.file.FileMultiDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.spark.data.BatchAndExportDataSetsFunction;
import org.deeplearning4j.spark.data.BatchAndExportMultiDataSetsFunction;
import org.deeplearning4j.spark.impl.multilayer.SparkDl4jMultiLayer;
import org.deeplearning4j.spark.impl.paramavg.ParameterAveragingTrainingMaster;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.ExistingMiniBatchDataSetIterator;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * DL4J's side of the tests on Spark: {@code export FOLDER} and {@code read FOLDER}.
 *
 * <p>Each of the subfolders {@code table}, {@code sequences} and {@code multi} has a file beside it with all its
 * examples, as DL4J merges them.
 */
public class SparkJudge {
    private static final int PARTITIONS = 3;
    private static final int EXAMPLES = 50;
    private static final int BATCH = 8;

    public static void main(String[] arguments) throws Exception {
        File folder = new File(arguments[1]);
        if (arguments[0].equals("export")) {
            export(folder);
        } else {
            read(folder);
            train(folder);
        }
        // Spark's threads would keep the JVM alive.
        System.exit(0);
    }

    private static void export(File folder) throws Exception {
        Nd4j.getRandom().setSeed(21);
        List<DataSet> table = new ArrayList<>();
        List<DataSet> sequences = new ArrayList<>();
        List<org.nd4j.linalg.dataset.api.MultiDataSet> multi = new ArrayList<>();
        for (int index = 0; index < PARTITIONS * EXAMPLES; index++) {
            INDArray label = Nd4j.zeros(1, 2).putScalar(index % 2, 1);
            table.add(new DataSet(Nd4j.rand(1, 4).muli(5), label));
            // The first batch of each partition needs no mask, and DL4J then writes none.
            int steps = index % EXAMPLES < BATCH ? 3 : 2 + index % 5 + index / 20;
            sequences.add(new DataSet(Nd4j.rand(new int[] {1, 3, steps}), Nd4j.rand(new int[] {1, 2, steps})));
            INDArray[] features = {Nd4j.rand(1, 4), Nd4j.rand(new int[] {1, 2, 3, 3})};
            multi.add(new MultiDataSet(features, new INDArray[] {label, Nd4j.rand(1, 1)}));
        }

        DataSet.merge(table).save(new File(folder, "table.bin"));
        DataSet.merge(sequences).save(new File(folder, "sequences.bin"));
        MultiDataSet.merge(multi).save(new File(folder, "multi.bin"));
        for (int partition = 0; partition < PARTITIONS; partition++) {
            new BatchAndExportDataSetsFunction(BATCH, uri(folder, "table")).call(partition, part(table, partition));
            new BatchAndExportDataSetsFunction(BATCH, uri(folder, "sequences")).call(partition, part(sequences, partition));
            new BatchAndExportMultiDataSetsFunction(BATCH, uri(folder, "multi")).call(partition, part(multi, partition));
        }
    }

    private static void read(File folder) throws Exception {
        for (String name : List.of("table", "sequences")) {
            List<DataSet> batches = new ArrayList<>();
            new ExistingMiniBatchDataSetIterator(new File(folder, name)).forEachRemaining(batches::add);
            DataSet.merge(batches).save(new File(folder, name + ".bin"));
        }

        List<org.nd4j.linalg.dataset.api.MultiDataSet> batches = new ArrayList<>();
        new FileMultiDataSetIterator(new File(folder, "multi")).forEachRemaining(batches::add);
        MultiDataSet.merge(batches).save(new File(folder, "multi.bin"));
    }

    /** Trains on the folder {@code table}, and saves the parameters from before and after as two rows. */
    private static void train(File folder) throws Exception {
        OutputLayer output = new OutputLayer.Builder(LossFunction.MCXENT).nIn(4).nOut(2).activation(Activation.SOFTMAX).build();
        MultiLayerNetwork network = new MultiLayerNetwork(
                new NeuralNetConfiguration.Builder().seed(21).updater(new Sgd(0.01)).list().layer(output).build());
        network.init();
        INDArray before = network.params().dup();

        SparkConf settings = new SparkConf().setMaster("local[1]").setAppName("judge").set("spark.ui.enabled", "false");
        try (JavaSparkContext context = new JavaSparkContext(settings)) {
            ParameterAveragingTrainingMaster master =
                    new ParameterAveragingTrainingMaster.Builder(BATCH).batchSizePerWorker(BATCH).averagingFrequency(100).build();
            INDArray after = new SparkDl4jMultiLayer(context, network, master).fit(uri(folder, "table")).params();
            Nd4j.saveBinary(Nd4j.vstack(before.reshape(1, -1), after.reshape(1, -1)), new File(folder, "trained.bin"));
        }
    }

    private static <T> Iterator<T> part(List<T> examples, int partition) {
        return examples.subList(partition * EXAMPLES, (partition + 1) * EXAMPLES).iterator();
    }

    private static String uri(File folder, String name) {
        return new File(folder, name).toURI().toString();
    }
}
