// #if M2.1..
import java.io.File;
import java.util.*;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.evaluation.BaseEvaluation;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.evaluation.classification.ROC;
import org.nd4j.evaluation.regression.RegressionEvaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Saves each of {@link ScoreCases} as a model and its data, with what DL4J's evaluations say of them. */
final class Scores {
    static void write(Fixtures fixtures, List<ScoreCases.Case> cases) throws Exception {
        for (ScoreCases.Case scored : cases) {
            fixtures.add(scored.name + ".zip", "model", new Report(), file -> {
                ModelSerializer.writeModel(scored.model, file, false);
                if (scored.normalizer != null) ModelSerializer.addNormalizerToModel(file, scored.normalizer);
            });

            Report report = new Report().with("model", scored.name + ".zip");
            INDArray[] outputs = outputs(scored);
            try {
                report.with("computed", new Report().with("outputs", judge(scored, outputs)));
            } catch (IllegalStateException refusal) {
                if (!scored.isRefused) throw refusal;
                report.with("refused", true);
            }
            boolean isGraph = scored.model instanceof ComputationGraph;
            fixtures.add(scored.name + ".bin", isGraph ? "multi-dataset" : "dataset", report, file -> save(scored, file));
        }
    }

    /** The manual's classifier of the examples' table of flowers, with weights that get one of them wrong. */
    static void writeFlowers(Fixtures fixtures) throws Exception {
        var model = ScoreCases.perceptron(LossFunction.MCXENT, Activation.SOFTMAX, 3);
        model.setParam("0_W", Nd4j.createFromArray(new float[][] {{-1, 0.5f, 0}, {0, -1, 0}, {0, -0.5f, 1}, {1, 0, 0}}));
        model.setParam("0_b", Nd4j.createFromArray(0, -1, 1.75f));
        var normalizer = new NormalizerStandardize(Nd4j.createFromArray(new float[][] {{6, 3, 4, 4}}), Nd4j.ones(1, 4));
        fixtures.add("flowers.zip", "model", new Report(), file -> {
            ModelSerializer.writeModel(model, file, false);
            ModelSerializer.addNormalizerToModel(file, normalizer);
            ModelSerializer.addObjectToFile(file, "classNames", new HashMap<>(Map.of(0, "daisy", 1, "iris", 2, "poppy")));
        });
    }

    private static void save(ScoreCases.Case scored, File file) throws Exception {
        INDArray[] labels = scored.labels.clone();
        if (scored.storedLabels != null) labels[0] = scored.storedLabels;
        if (scored.model instanceof ComputationGraph) {
            new MultiDataSet(new INDArray[] {scored.features}, labels, null, scored.labelsMasks).save(file);
        } else {
            new DataSet(scored.features, labels[0], scored.featuresMask, scored.labelsMasks[0]).save(file);
        }
    }

    private static List<Report> judge(ScoreCases.Case scored, INDArray[] outputs) {
        List<Report> reports = new ArrayList<>();
        for (int i = 0; i < outputs.length; i++) {
            INDArray[] arrays = {scored.labels[i], outputs[i], scored.labelsMasks[i]};
            if (scored.asRows != null) arrays = scored.asRows.apply(arrays);
            reports.add(scored.isRegression[i] ? regression(arrays[0], arrays[1], arrays[2]) : classifier(arrays[0], arrays[1], arrays[2]));
        }
        return reports;
    }

    private static INDArray[] outputs(ScoreCases.Case scored) {
        INDArray features = scored.features.dup();
        if (scored.model instanceof ComputationGraph graph) {
            return graph.output(false, new INDArray[] {features}, null, scored.labelsMasks);
        }
        if (scored.normalizer != null) scored.normalizer.transform(features);
        INDArray output = ((MultiLayerNetwork) scored.model).output(features, false, scored.featuresMask, scored.labelsMasks[0]);
        if (scored.normalizer != null) scored.normalizer.revertLabels(output);
        return new INDArray[] {output};
    }

    private static Report classifier(INDArray labels, INDArray predictions, INDArray mask) {
        Evaluation scores = new Evaluation();
        scores.eval(labels, predictions, mask);

        int classes = scores.getConfusionMatrix().getClasses().size();
        List<Object> confusion = new ArrayList<>();
        List<Object> perClass = new ArrayList<>();
        for (int c = 0; c < classes; c++) {
            int actual = c;
            confusion.add(IntStream.range(0, classes).mapToObj(predicted -> scores.getConfusionMatrix().getCount(actual, predicted)).toList());
            perClass.add(new Report()
                    .with("precision", ifDefined(scores.precision(c, -1)))
                    .with("recall", ifDefined(scores.recall(c, -1)))
                    .with("f1", ifDefined(scores.fBeta(1, c, -1))));
        }

        Report report = new Report()
                .with("accuracy", number(scores.accuracy()))
                .with("precision", number(scores.precision()))
                .with("recall", number(scores.recall()))
                .with("f1", number(scores.f1()))
                .with("confusion", confusion)
                .with("classes", perClass);
        return classes == 2 ? report.with("auc", number(auc(labels, predictions, mask))) : report;
    }

    /** ROC ranks equal scores in the order of their rows. The mean over both directions counts them half. */
    private static double auc(INDArray labels, INDArray predictions, INDArray mask) {
        var rows = BaseEvaluation.reshapeAndExtractNotMasked(labels, predictions, mask, 1);
        int count = rows.getFirst().rows();
        int[] backwards = IntStream.range(0, count).map(row -> count - 1 - row).toArray();

        ROC forward = new ROC();
        forward.eval(rows.getFirst(), rows.getSecond());
        ROC backward = new ROC();
        backward.eval(Nd4j.pullRows(rows.getFirst(), 1, backwards), Nd4j.pullRows(rows.getSecond(), 1, backwards));
        return (forward.calculateAUC() + backward.calculateAUC()) / 2;
    }

    /** DL4J sums in the type of the arrays, and in float32 its R² of large labels has few right digits. */
    private static Report regression(INDArray labels, INDArray predictions, INDArray mask) {
        RegressionEvaluation scores = new RegressionEvaluation();
        scores.eval(labels.castTo(DataType.DOUBLE), predictions.castTo(DataType.DOUBLE), mask == null ? null : mask.castTo(DataType.DOUBLE));

        int columns = scores.numColumns();
        return new Report()
                .with("mse", each(columns, scores::meanSquaredError))
                .with("mae", each(columns, scores::meanAbsoluteError))
                .with("rmse", each(columns, scores::rootMeanSquaredError))
                .with("r2", each(columns, scores::rSquared));
    }

    private static List<Object> each(int columns, IntToDoubleFunction score) {
        return IntStream.range(0, columns).mapToObj(column -> number(score.applyAsDouble(column))).toList();
    }

    private static Object number(double value) {
        return Double.isFinite(value) ? (Object) value : Double.toString(value);
    }

    private static Object ifDefined(double score) {
        return score == -1 ? null : score;
    }
}
// #end
