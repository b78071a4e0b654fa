// #if M2.1..
import static org.nd4j.linalg.activations.Activation.*;
import static org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction.*;

import java.util.*;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.DataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerMinMaxScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Models and labelled data that between them reach each corner of DL4J's evaluations. */
final class ScoreCases {
    static final class Case {
        String name;
        Model model;
        DataNormalization normalizer;
        INDArray features;
        INDArray featuresMask;
        INDArray[] labels;
        INDArray[] labelsMasks = {null};
        boolean[] isRegression = {false};
        /** What the file has in place of the first labels, in a form that DL4J does not score. */
        INDArray storedLabels;
        /** Turns labels, predictions and mask into rows, where DL4J cannot take them as they are. */
        UnaryOperator<INDArray[]> asRows;
        boolean isRefused;
    }

    private static final int STEPS = 5;

    private final List<Case> cases = new ArrayList<>();
    private final Random random;
    private final int examples;

    private ScoreCases(int examples) {
        this.examples = examples;
        random = new Random(examples);
    }

    static List<Case> all(int examples) {
        Samples.use("FLOAT");
        ScoreCases all = new ScoreCases(examples);
        all.addClassifiers();
        all.addTwoClasses();
        all.addRegressions();
        all.addSequences();
        all.addPictures();
        all.addGraph();
        return all.cases;
    }

    /** More different scores than nd keeps apart for the area under the ROC curve. */
    static Case manyScores() {
        int examples = 150_000;
        Random random = new Random(1);
        double[] scores = random.doubles(examples).toArray();
        double[] labels = Arrays.stream(scores).map(score -> random.nextDouble() < score ? 1 : 0).toArray();
        return new ScoreCases(examples).add("many-scores", echo(XENT, 1), Samples.of(scores, 'c', examples, 1), Samples.of(labels, 'c', examples, 1));
    }

    private void addClassifiers() {
        add("three-classes", perceptron(MCXENT, SOFTMAX, 3), values(4), oneHot(3, 3));

        Case indices = add("index-labels", perceptron(SPARSE_MCXENT, SOFTMAX, 3), values(4), oneHot(3, 3));
        indices.storedLabels = indices.labels[0].argMax(1).reshape(examples, 1).castTo(indices.features.dataType());

        add("masked-rows", perceptron(NEGATIVELOGLIKELIHOOD, SOFTMAX, 3), values(4), oneHot(3, 3)).labelsMasks[0] = mask(1);

        // Class 1 is never predicted, 3 never occurs, and 4 does neither.
        INDArray predictions = values(5).addRowVector(Nd4j.createFromArray(0f, -9f, 0f, 0.5f, -9f));
        add("absent-classes", echo(MCXENT, 5), predictions, oneHot(3, 5));

        add("ties-and-unclear-labels", echo(MCXENT, 3), mask(3), mask(3));

        Case nan = add("nan-prediction", echo(MCXENT, 3), values(3), oneHot(3, 3));
        nan.features.putScalar(2, 1, Float.NaN);
        nan.isRefused = true;

        Case perOutput = add("classes-masked-apart", perceptron(XENT, SIGMOID, 3), values(4), oneHot(3, 3));
        perOutput.labelsMasks[0] = mask(3);
        perOutput.isRefused = true;
    }

    private void addTwoClasses() {
        add("two-classes", perceptron(MCXENT, SOFTMAX, 2), values(4), oneHot(2, 2));
        add("one-sigmoid", perceptron(XENT, SIGMOID, 1), values(4), mask(1));
        add("tied-scores", echo(XENT, 1), mask(1).add(mask(1)).div(2), mask(1));
        add("never-positive", echo(XENT, 1), values(1).sub(1), mask(1));
        add("only-negatives", echo(XENT, 1), values(1), Nd4j.zeros(examples, 1));
    }

    private void addRegressions() {
        addRegression("regression", perceptron(MSE, IDENTITY, 2), values(4), values(2));
        addRegression("columns-masked-apart", perceptron(L1, IDENTITY, 3), values(4), values(3)).labelsMasks[0] = mask(3);

        Case odd = addRegression("nan-and-constant-labels", echo(MSE, 3), values(3), values(3));
        odd.labels[0].putScalar(1, 0, Float.NaN);
        odd.labels[0].getColumn(2).assign(1);

        for (DataNormalization normalizer : List.of(new NormalizerStandardize(), new NormalizerMinMaxScaler())) {
            String name = normalizer instanceof NormalizerStandardize ? "standardized-labels" : "min-max-labels";
            Case scaled = addRegression(name, perceptron(MSE, IDENTITY, 2), values(4).mul(8), values(2).mul(32).add(100));
            normalizer.fitLabel(true);
            normalizer.fit(new DataSet(scaled.features, scaled.labels[0]));
            scaled.normalizer = normalizer;
        }
    }

    private void addSequences() {
        add("steps", recurrent(MCXENT, SOFTMAX, 3, RNNFormat.NCW), values(2, STEPS), oneHot(3, 3, STEPS));
        add("masked-steps", recurrent(MCXENT, SOFTMAX, 2, RNNFormat.NCW), values(2, STEPS), oneHot(2, 2, STEPS)).labelsMasks[0] = mask(STEPS);
        addRegression("regression-steps", recurrent(MSE, IDENTITY, 2, RNNFormat.NCW), values(2, STEPS), values(2, STEPS)).labelsMasks[0] = mask(STEPS);
        addRegression("steps-masked-apart", recurrent(MSE, IDENTITY, 2, RNNFormat.NCW), values(2, STEPS), values(2, STEPS)).labelsMasks[0] = mask(2, STEPS);

        INDArray labels = oneHot(3, 3, STEPS).permute(0, 2, 1).dup('c');
        Case last = add("channels-last-steps", recurrent(MCXENT, SOFTMAX, 3, RNNFormat.NWC), values(STEPS, 2), labels);
        last.asRows = arrays -> rows(arrays, 3);

        Model lastStep = build(InputType.recurrent(2), new LastTimeStep(new LSTM.Builder().nOut(3).build()), new OutputLayer.Builder(MCXENT).activation(SOFTMAX).nOut(3).build());
        add("padded-sequences", lastStep, values(2, STEPS), oneHot(3, 3)).featuresMask = padding();
    }

    private void addPictures() {
        add("pixels", pixels(MCXENT, SOFTMAX, CNN2DFormat.NCHW), values(2, 2, 4), oneHot(3, 3, 2, 4));
        addRegression("masked-regression-pixels", pixels(MSE, IDENTITY, CNN2DFormat.NCHW), values(2, 2, 4), values(3, 2, 4)).labelsMasks[0] = mask(1, 2, 4);

        INDArray labels = oneHot(3, 3, 2, 4).permute(0, 2, 3, 1).dup('c');
        Case last = add("masked-channels-last-pixels", pixels(MCXENT, SOFTMAX, CNN2DFormat.NHWC), values(2, 4, 2), labels);
        last.labelsMasks[0] = mask(2, 4, 1);
        last.asRows = arrays -> rows(arrays, 3);
    }

    private void addGraph() {
        var builder = Zoo.defaults().graphBuilder().addInputs("in").setInputTypes(InputType.feedForward(4))
                .addLayer("kind", new OutputLayer.Builder(MCXENT).activation(SOFTMAX).nOut(3).build(), "in")
                .addLayer("size", new OutputLayer.Builder(MSE).activation(IDENTITY).nOut(2).build(), "in")
                .setOutputs("size", "kind");
        Case graph = add("two-outputs", new Zoo.Specimen("two-outputs", () -> Zoo.graph(builder)).build(), values(4), values(2), oneHot(3, 3));
        graph.labelsMasks = new INDArray[] {mask(1), mask(1)};
        graph.isRegression = new boolean[] {true, false};
    }

    private Case add(String name, Model model, INDArray features, INDArray... labels) {
        Case added = new Case();
        added.name = name;
        added.model = model;
        added.features = features;
        added.labels = labels;
        cases.add(added);
        return added;
    }

    private Case addRegression(String name, Model model, INDArray features, INDArray labels) {
        Case added = add(name, model, features, labels);
        added.isRegression[0] = true;
        return added;
    }

    /** A model whose predictions are its features, so that a case can choose them. */
    private static Model echo(LossFunction loss, int width) {
        var list = Zoo.defaults().list(new LossLayer.Builder(loss).activation(IDENTITY).build());
        var network = new org.deeplearning4j.nn.multilayer.MultiLayerNetwork(list.validateOutputLayerConfig(false).setInputType(InputType.feedForward(width)).build());
        network.init();
        return network;
    }

    static Model perceptron(LossFunction loss, Activation activation, int width) {
        return build(InputType.feedForward(4), new OutputLayer.Builder(loss).activation(activation).nOut(width).build());
    }

    private static Model recurrent(LossFunction loss, Activation activation, int width, RNNFormat format) {
        return build(InputType.recurrent(2, format), new RnnOutputLayer.Builder(loss).activation(activation).dataFormat(format).nOut(width).build());
    }

    private static Model pixels(LossFunction loss, Activation activation, CNN2DFormat format) {
        return build(InputType.convolutional(2, 4, 2, format),
                new ConvolutionLayer.Builder(1, 1).dataFormat(format).nOut(3).build(),
                new CnnLossLayer.Builder(loss).activation(activation).format(format).build());
    }

    private static Model build(InputType type, Layer... layers) {
        return new Zoo.Specimen("scored", () -> Zoo.chain(Zoo.defaults(), type, Map.of(), layers)).build();
    }

    /** Arrays that have their channels last, with a row for each step or pixel. */
    private static INDArray[] rows(INDArray[] arrays, int width) {
        INDArray mask = arrays[2] == null ? null : arrays[2].dup('c').reshape(-1, 1);
        return new INDArray[] {arrays[0].dup('c').reshape(-1, width), arrays[1].dup('c').reshape(-1, width), mask};
    }

    private INDArray values(int... sides) {
        return Samples.random(random, batchOf(sides));
    }

    private INDArray mask(int... sides) {
        return Samples.mask(random, batchOf(sides));
    }

    /** Keeps between one step and all at the start of each sequence. */
    private INDArray padding() {
        INDArray mask = Nd4j.zeros(examples, STEPS);
        for (int example = 0; example < examples; example++) {
            for (int step = random.nextInt(STEPS); step >= 0; step--) mask.putScalar(example, step, 1);
        }
        return mask;
    }

    /** Labels whose first side is that of the classes, of which only the first {@code occurring} occur. */
    private INDArray oneHot(int occurring, int... sides) {
        int cells = Samples.size(sides) / sides[0];
        double[] labels = new double[examples * Samples.size(sides)];
        for (int example = 0; example < examples; example++) {
            for (int cell = 0; cell < cells; cell++) labels[(example * sides[0] + random.nextInt(occurring)) * cells + cell] = 1;
        }
        return Samples.of(labels, 'c', batchOf(sides));
    }

    private int[] batchOf(int... sides) {
        int[] shape = new int[sides.length + 1];
        shape[0] = examples;
        System.arraycopy(sides, 0, shape, 1, sides.length);
        return shape;
    }
}
// #end
