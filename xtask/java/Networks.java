// #if 0.7.2..
import java.io.File;
import java.util.*;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Both kinds of network, behind one set of calls. */
final class Networks {
    static Model load(File file) throws Exception {
        try (var zip = new java.util.zip.ZipFile(file)) {
            String json = new String(zip.getInputStream(zip.getEntry("configuration.json")).readAllBytes());
            if (json.contains("\"networkInputs\"")) return ModelSerializer.restoreComputationGraph(file, true);
        }
        return ModelSerializer.restoreMultiLayerNetwork(file, true);
    }

    static INDArray[] output(Model model, INDArray... inputs) {
        INDArray[] copies = Arrays.stream(inputs).map(INDArray::dup).toArray(INDArray[]::new);
        if (model instanceof ComputationGraph graph) return graph.output(copies);
        return new INDArray[] {((MultiLayerNetwork) model).output(copies[0])};
    }

    static void step(Model model, INDArray[] inputs, INDArray[] labels) {
        if (model instanceof ComputationGraph graph) graph.fit(new MultiDataSet(inputs, labels));
        else ((MultiLayerNetwork) model).fit(new DataSet(inputs[0], labels[0]));
    }

    /** The parameters by name, in the order of {@code paramTable()}. */
    static Report parameters(Model model) {
        Report report = new Report().tensor("", null);
        if (model.numParams() > 0) model.paramTable().forEach(report::tensor);
        return report;
    }

    // #if 0.9.1..
    /** The files are a model, or a folder of checkpoints, and then a multi-data set or a folder of batches. */
    static Report answer(String question, File[] files) throws Exception {
        // #if beta4..
        if (question.equals("checkpoint")) {
            var last = org.deeplearning4j.optimize.listeners.CheckpointListener.lastCheckpoint(files[0]);
            var model = org.deeplearning4j.optimize.listeners.CheckpointListener.loadLastCheckpointMLN(files[0]);
            int available = org.deeplearning4j.optimize.listeners.CheckpointListener.availableCheckpoints(files[0]).size();
            return parameters(model).with("number", last.getCheckpointNum()).with("available", available);
        }
        // #end
        Model model = load(files[0]);
        if (question.equals("load")) return new Report().with("parameters", model.numParams());
        if (question.equals("train")) return train((MultiLayerNetwork) model, files[1]);
        MultiDataSet data = Judge.multiDataSet(files[1]);
        if (question.equals("step")) step(model, data.getFeatures(), data.getLabels());
        Report outputs = new Report().tensors("output", output(model, data.getFeatures()));
        boolean withState = model.numParams() > 0 && !question.equals("output");
        return parameters(model).with("outputs", outputs).with("updater", withState ? UpdaterStates.of(model) : null);
    }

    private static Report train(MultiLayerNetwork network, File folder) {
        var batches = new org.nd4j.linalg.dataset.ExistingMiniBatchDataSetIterator(folder);
        List<DataSet> all = new ArrayList<>();
        batches.forEachRemaining(all::add);
        DataSet whole = DataSet.merge(all);
        double before = network.score(whole);
        for (int epoch = 0; epoch < 30; epoch++) {
            batches.reset();
            network.fit(batches);
        }
        return GoldenDataSets.report(whole).with("score_before", before).with("score_after", network.score(whole));
    }
    // #end
}
// #end
