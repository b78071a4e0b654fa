// #if 0.7.2..
import java.io.File;
import java.util.*;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.*;

/** Models with what they compute at two batch sizes and two sequence lengths, to judge ONNX exports by. */
final class Predictions {
    private static final int[][] SIZES = {{1, 5}, {3, 8}};

    static void write(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        List<Zoo.Specimen> specimens = new ArrayList<>(Zoo.all());
        // #if 0.9.1..
        specimens.addAll(ZooVariants.all());
        addNormalized(fixtures, "standardize", new NormalizerStandardize());
        addNormalized(fixtures, "min-max", new NormalizerMinMaxScaler(-1, 2));
        // #end
        for (Zoo.Specimen specimen : specimens) {
            if (specimen.inputs().length == 0) continue;
            Model model = specimen.build();
            List<Report> runs = new ArrayList<>();
            for (int[] size : SIZES) {
                INDArray[] inputs = specimen.sample(size[0], size[1]);
                runs.add(run(inputs, Networks.output(model, inputs)));
            }
            fixtures.add(specimen.name() + ".zip", "model", new Report().with("runs", runs), file -> ModelSerializer.writeModel(model, file, false));
        }
    }

    private static Report run(INDArray[] inputs, INDArray... outputs) {
        return new Report().with("inputs", new Report().tensors("input", inputs)).with("outputs", new Report().tensors("output", outputs));
    }

    // #if 0.9.1..
    /** DL4J leaves it to the caller to transform the features and to revert the predictions. */
    private static void addNormalized(Fixtures fixtures, String name, DataNormalization normalizer) throws Exception {
        Zoo.Specimen specimen = Zoo.all().stream().filter(candidate -> candidate.name().equals("convolution-1d")).findAny().orElseThrow();
        Model model = specimen.build();
        normalizer.fitLabel(true);
        normalizer.fit(new DataSet(specimen.sample(4, 6)[0].addi(0.5), specimen.sample(4, 6)[0].muli(3)));
        List<Report> runs = new ArrayList<>();
        for (int[] size : SIZES) {
            INDArray[] inputs = specimen.sample(size[0], size[1]);
            INDArray features = inputs[0].dup();
            normalizer.transform(features);
            INDArray output = Networks.output(model, features)[0].dup();
            normalizer.revertLabels(output);
            runs.add(run(inputs, output));
        }
        fixtures.add(name + ".zip", "model", new Report().with("runs", runs), file -> {
            ModelSerializer.writeModel(model, file, false);
            ModelSerializer.addNormalizerToModel(file, normalizer);
        });
    }
    // #end
}
// #end
