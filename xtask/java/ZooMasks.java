// #if beta7..
import java.util.*;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.graph.*;
import org.deeplearning4j.nn.conf.graph.rnn.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.misc.*;
import org.deeplearning4j.nn.conf.layers.recurrent.*;
import org.deeplearning4j.nn.conf.layers.util.*;
import org.deeplearning4j.nn.conf.preprocessor.*;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** A network for each layer, wrapper and vertex that reads or reshapes a mask, or has a state. */
final class ZooMasks {
    private static final int N = Zoo.N, T = Zoo.T, BATCH = 3, STEPS = 7;
    private static final Zoo.Input SERIES = Zoo.Input.of(N, 3, T), SERIES_LAST = Zoo.Input.of(N, T, 3), INDICES = new Zoo.Input(5, N, T);
    private static final int[] BY_STEP = {N, T};
    /** These become fixtures, with one kind of padding. */
    private static final Set<String> RECORDED = Set.of("stacked-lstms", "last-step-bidirectional", "convolution-1d-Causal-2", "embedding-first",
            "attention-vertex", "encoder-decoder", "reversed", "sentences-AVG", "rows", "rows-beside-sequences");

    /** A null shape stands for an input without a mask. */
    private record Case(Zoo.Specimen specimen, boolean goesStepByStep, int[][] maskShapes) {}

    private final Zoo zoo = new Zoo();
    private final List<Case> cases = new ArrayList<>();

    static void writeAll(Fixtures fixtures) throws Exception {
        Composer.start();
        for (Case each : new ZooMasks().cases) write(fixtures, each, Calls.Padding.values());
        writeStandardized(fixtures);
    }

    static void writeSome(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        for (Case each : new ZooMasks().cases) if (RECORDED.contains(each.specimen().name())) write(fixtures, each, Calls.Padding.SCATTERED);
        writeStandardized(fixtures);
    }

    private ZooMasks() {
        addRecurrent();
        addWindows();
        addOtherLayers();
        addImages();
        addGraphs();
    }

    private void addRecurrent() {
        for (RNNFormat format : RNNFormat.values()) {
            boolean isLast = format == RNNFormat.NWC;
            String suffix = isLast ? "-last" : "";
            Zoo.Input series = isLast ? SERIES_LAST : SERIES;
            InputType type = InputType.recurrent(3, format);

            zoo.add("stacked-lstms" + suffix, series, type, in(format, lstm()), in(format, graves()), in(format, output()));
            stepping(BY_STEP);
            zoo.add("simple-rnn" + suffix, series, type, in(format, simple()), in(format, output()));
            // With the channels last, DL4J takes this layer's state from the wrong axis.
            if (isLast) whole(BY_STEP);
            else stepping(BY_STEP);
            zoo.add("graves-bidirectional" + suffix, series, type, in(format, new GravesBidirectionalLSTM.Builder().nOut(2).build()), in(format, output()));
            whole(BY_STEP);
            zoo.add("bidirectional-lstm" + suffix, series, type, new Bidirectional(in(format, lstm())), in(format, output()));
            whole(BY_STEP);
            zoo.add("bidirectional-simple" + suffix, series, type, new Bidirectional(Bidirectional.Mode.MUL, in(format, simple())), in(format, output()));
            whole(BY_STEP);
            zoo.add("last-step-lstm" + suffix, series, type, new LastTimeStep(in(format, lstm())), ZooFlat.output(2));
            whole(BY_STEP);
            zoo.add("last-step-graves" + suffix, series, type, new LastTimeStep(in(format, graves())), ZooFlat.output(2));
            whole(BY_STEP);
            zoo.add("last-step-simple" + suffix, series, type, new LastTimeStep(in(format, simple())), ZooFlat.output(2));
            whole(BY_STEP);
        }

        InputType type = InputType.recurrent(3);
        zoo.add("last-step-bidirectional", SERIES, null, new LastTimeStep(new Bidirectional(Bidirectional.Mode.ADD, sized(lstm(), 3))));
        whole(BY_STEP);
        zoo.add("bidirectional-last-step", SERIES, null, new Bidirectional(new LastTimeStep(sized(lstm(), 3))));
        whole(BY_STEP);
        zoo.add("other-activations", SERIES, type, new SimpleRnn.Builder().nOut(3).activation(Activation.SOFTSIGN).build(),
                new GravesLSTM.Builder().nOut(2).gateActivationFunction(Activation.HARDSIGMOID).build(), output());
        stepping(BY_STEP);
        zoo.add("last-step-other-activation", SERIES, type, new LastTimeStep(new LSTM.Builder().nOut(2).activation(Activation.SOFTSIGN).build()));
        whole(BY_STEP);
        zoo.add("frozen", SERIES, type, new FrozenLayer(simple()), new FrozenLayerWithBackprop(lstm()), output());
        stepping(BY_STEP);
        zoo.add("mask-zero", new Zoo.Input(2, N, 3, T), null, new MaskZeroLayer(sized(lstm(), 3), 0), sized(simple(), 2), sized(output(), 2));
        stepping(BY_STEP);
        zoo.add("rnn-loss", SERIES, type, simple(), new RnnLossLayer.Builder(LossFunction.MSE).activation(Activation.SIGMOID).build());
        stepping(BY_STEP);
    }

    private void addWindows() {
        InputType type = InputType.recurrent(3);
        for (PoolingType method : PoolingType.values()) {
            zoo.add("global-" + method, SERIES, type, lstm(), pooling(method), ZooFlat.output(2));
            whole(BY_STEP);
        }
        for (ConvolutionMode mode : List.of(ConvolutionMode.Truncate, ConvolutionMode.Strict, ConvolutionMode.Same, ConvolutionMode.Causal)) {
            int padding = mode == ConvolutionMode.Truncate ? 1 : 0;
            for (int stride = 1; stride <= 2; stride++) {
                String name = mode + "-" + stride;
                var convolution = new Convolution1DLayer.Builder(3, stride, padding).convolutionMode(mode).nIn(3).nOut(2);
                zoo.add("convolution-1d-" + name, SERIES, null, convolution.build(), pooling(PoolingType.AVG));
                whole(BY_STEP);
                zoo.add("convolution-1d-last-" + name, SERIES_LAST, null, convolution.rnnDataFormat(RNNFormat.NWC).build(), in(RNNFormat.NWC, sized(simple(), 2)));
                whole(BY_STEP);
                if (mode == ConvolutionMode.Causal) continue;
                var subsampling = new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.AVG, 3, stride).convolutionMode(mode).build();
                subsampling.setPadding(new int[] {padding, 0});
                zoo.add("subsampling-1d-" + name, SERIES, null, subsampling, pooling(PoolingType.SUM));
                whole(BY_STEP);
            }
            zoo.add("dilated-" + mode, SERIES, null,
                    new Convolution1DLayer.Builder(2, 2, padding).dilation(2).convolutionMode(mode).nIn(3).nOut(2).build(), pooling(PoolingType.MAX));
            whole(BY_STEP);
        }
    }

    private void addOtherLayers() {
        InputType type = InputType.recurrent(3);
        zoo.add("dense-over-time", SERIES, type, ZooFlat.dense(4), lstm(), ZooFlat.dense(3), output());
        stepping(BY_STEP);
        zoo.add("pooled-steps", SERIES, type, lstm(), pooling(PoolingType.MAX), ZooFlat.output(2));
        stepping(BY_STEP);
        zoo.add("time-distributed", SERIES, type, lstm(), new TimeDistributed(ZooFlat.dense(3), RNNFormat.NCW), simple());
        whole(BY_STEP);
        zoo.add("mask-layer", SERIES, type, lstm(), new MaskLayer(), new ActivationLayer(Activation.SIGMOID), output());
        stepping(BY_STEP);
        zoo.add("embedding-first", INDICES, null, embedding(RNNFormat.NCW), sized(lstm(), 3), sized(output(), 2));
        stepping(BY_STEP);
        zoo.add("embedding-last", INDICES, null, embedding(RNNFormat.NWC), new LastTimeStep(in(RNNFormat.NWC, sized(lstm(), 3))));
        whole(BY_STEP);
        zoo.addWith("embedding-over-time", new Zoo.Input(5, N, 1, T), null, Map.of(0, new RnnToFeedForwardPreProcessor(), 1, new FeedForwardToRnnPreProcessor()),
                new EmbeddingLayer.Builder().nIn(5).nOut(3).build(), sized(lstm(), 3), sized(output(), 2));
        stepping(BY_STEP);
        zoo.addWith("images-over-time", Zoo.Input.of(N, 12, T), null, Map.of(0, new RnnToCnnPreProcessor(3, 4, 1), 1, new CnnToRnnPreProcessor(2, 3, 2)),
                new ConvolutionLayer.Builder(2, 2).nIn(1).nOut(2).build(), sized(simple(), 12));
        whole(BY_STEP);
        zoo.add("self-attention", SERIES, type, new SelfAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).build(),
                new SelfAttentionLayer.Builder().nIn(4).nOut(4).nHeads(1).projectInput(false).build(), pooling(PoolingType.AVG));
        whole(BY_STEP);
        zoo.add("recurrent-attention", SERIES, InputType.recurrent(3, STEPS),
                new RecurrentAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).hasBias(true).build(), pooling(PoolingType.MAX));
        whole(BY_STEP);
        // #if beta7..beta7
        zoo.add("learned-self-attention", SERIES, type,
                new LearnedSelfAttentionLayer.Builder().nOut(4).nHeads(2).nQueries(2).projectInput(true).build(), pooling(PoolingType.AVG));
        whole(BY_STEP);
        // #end
        zoo.add("rows", Zoo.Input.of(N, 4), InputType.feedForward(4), ZooFlat.dense(3), new BatchNormalization(), new DropoutLayer(0.5),
                new ElementWiseMultiplicationLayer.Builder().nIn(3).nOut(3).build(), ZooFlat.output(2));
        whole(new int[] {N, 1});
        zoo.add("loss-layer", Zoo.Input.of(N, 4), InputType.feedForward(4), ZooFlat.dense(3), new LossLayer.Builder(LossFunction.MSE).activation(Activation.SIGMOID).build());
        whole(new int[] {N, 1});
    }

    private void addImages() {
        Zoo.Input image = Zoo.Input.of(N, 2, 9, 8);
        for (PoolingType method : PoolingType.values()) {
            zoo.add("sentences-" + method, Zoo.Input.of(N, 1, T, 4), null, new ConvolutionLayer.Builder(2, 3).nIn(1).nOut(2).build(), pooling(method));
            whole(new int[] {N, 1, T, 1});
        }
        for (ConvolutionMode mode : List.of(ConvolutionMode.Truncate, ConvolutionMode.Same)) {
            for (int[] shape : new int[][] {{N, 1, 9, 8}, {N, 1, 1, 8}}) {
                zoo.add("image-" + mode + "-" + shape[2], image, null, new ConvolutionLayer.Builder(3, 2).stride(2, 1).convolutionMode(mode).nIn(2).nOut(5).build(),
                        new SubsamplingLayer.Builder(PoolingType.MAX).kernelSize(2, 2).stride(1, 2).convolutionMode(mode).build(), new MaskLayer(), pooling(PoolingType.AVG));
                whole(shape);
            }
        }
        zoo.add("whole-images", image, InputType.convolutional(9, 8, 2), new ConvolutionLayer.Builder(3, 3).nOut(2).build(), ZooFlat.dense(3), ZooFlat.output(2));
        whole(new int[] {N, 1, 1, 1});
    }

    private void addGraphs() {
        Map<String, GraphVertex> joins = new TreeMap<>(Map.of("merge", new MergeVertex(), "sum", new ElementWiseVertex(ElementWiseVertex.Op.Add)));
        joins.forEach((name, join) -> {
            for (int[] secondMask : Arrays.asList(BY_STEP, null)) {
                zoo.add(name + (secondMask == null ? "-one-mask" : ""), graph("a", "b").addVertex("joined", join, "a", "b")
                        .addLayer("out", pooling(PoolingType.AVG), "joined").setOutputs("out"), SERIES, SERIES);
                whole(BY_STEP, secondMask);
            }
        });
        zoo.add("encoder-decoder", graph("source", "target").addLayer("encoder", sized(lstm(), 3), "source")
                .addVertex("thought", new LastTimeStepVertex("source"), "encoder").addVertex("repeated", new DuplicateToTimeSeriesVertex("target"), "thought")
                .addVertex("both", new MergeVertex(), "target", "repeated").addLayer("decoder", sized(simple(), 5), "both")
                .addLayer("out", sized(output(), 2), "decoder").setOutputs("out", "thought"), SERIES, SERIES);
        stepping(BY_STEP, BY_STEP);
        zoo.add("rows-beside-sequences", graph("rows", "series").addVertex("repeated", new DuplicateToTimeSeriesVertex("series"), "rows")
                .addLayer("rnn", sized(simple(), 2), "repeated").addLayer("pooled", pooling(PoolingType.MAX), "series").setOutputs("rnn", "pooled"),
                Zoo.Input.of(N, 2), SERIES);
        whole(null, BY_STEP);
        zoo.add("reversed", graph("in").addVertex("back", new ReverseTimeSeriesVertex("in"), "in").addLayer("lstm", sized(lstm(), 3), "back")
                .addVertex("forth", new ReverseTimeSeriesVertex("in"), "lstm").addVertex("blind", new ReverseTimeSeriesVertex(), "forth")
                .addLayer("out", pooling(PoolingType.SUM), "blind").setOutputs("forth", "out"), SERIES);
        whole(BY_STEP);
        zoo.add("siamese", graph("a", "b").addVertex("stack", new StackVertex(), "a", "b").addLayer("shared", sized(simple(), 3), "stack")
                .addVertex("second", new UnstackVertex(1, 2), "shared").addVertex("some", new SubsetVertex(0, 0), "second")
                .addVertex("scaled", new ScaleVertex(2), "some").addLayer("out", pooling(PoolingType.AVG), "scaled").setOutputs("out"), SERIES, SERIES);
        whole(BY_STEP, BY_STEP);
        zoo.add("reshaped", graph("in").addVertex("rows", new ReshapeVertex('c', new int[] {-1, 3}, new int[] {-1, 1}), "in")
                .addLayer("dense", new DenseLayer.Builder().nIn(3).nOut(2).build(), "rows").addVertex("series", new ReshapeVertex(-1, 2, STEPS), "dense")
                .addLayer("out", pooling(PoolingType.AVG), "series").setOutputs("out"), SERIES);
        whole(BY_STEP);
        for (int[] queriesMask : Arrays.asList(new int[] {N, 4}, null)) {
            AttentionVertex attention = new AttentionVertex.Builder().nInQueries(2).nInKeys(3).nInValues(3).nOut(4).nHeads(2).projectInput(true).build();
            zoo.add(queriesMask == null ? "attention-unmasked-queries" : "attention-vertex", graph("queries", "keys", "values")
                    .addVertex("attention", attention, "queries", "keys", "values").addLayer("out", pooling(PoolingType.AVG), "attention").setOutputs("out"),
                    Zoo.Input.of(N, 2, 4), SERIES, SERIES);
            whole(queriesMask, BY_STEP, BY_STEP);
        }
    }

    /** Makes a case of the network that was added last. */
    private void whole(int[]... maskShapes) {
        cases.add(new Case(zoo.specimens.get(cases.size()), false, maskShapes));
    }

    private void stepping(int[]... maskShapes) {
        cases.add(new Case(zoo.specimens.get(cases.size()), true, maskShapes));
    }

    private static void write(Fixtures fixtures, Case each, Calls.Padding... paddings) throws Exception {
        Zoo.Specimen specimen = each.specimen();
        Random random = new Random(specimen.name().hashCode());
        INDArray[] inputs = Arrays.stream(specimen.inputs()).map(input -> input.sample(random, BATCH, STEPS)).toArray(INDArray[]::new);
        int[] timeAxes = Arrays.stream(specimen.inputs()).mapToInt(ZooMasks::timeAxis).toArray();

        Report report = new Report();
        fixtures.add(specimen.name() + ".zip", "model", report, file -> {
            Model model = specimen.build();
            ModelSerializer.writeModel(model, file, false);
            List<Report> masked = new ArrayList<>();
            report.with("masked", masked);
            INDArray[] masks = null;
            for (Calls.Padding padding : paddings) {
                masks = Arrays.stream(each.maskShapes()).map(shape -> shape == null ? null : Calls.mask(random, padding, sides(shape))).toArray(INDArray[]::new);
                masked.add(Calls.masked(file, inputs, masks, null));
            }
            for (INDArray labelsMask : labelsMasks(model, random)) {
                INDArray[] labelsMasks = new INDArray[model instanceof ComputationGraph graph ? graph.getNumOutputArrays() : 1];
                labelsMasks[0] = labelsMask;
                masked.add(Calls.masked(file, inputs, masks, labelsMasks));
            }
            report.with("inner", Calls.layers(file, inputs, masks));
            if (each.goesStepByStep()) report.with("steps", Calls.steps(file, inputs, timeAxes, dropsAxis(specimen)));
        });
    }

    /** For the first output, in each shape that its layer takes. They hide the example that a mask of rows does. */
    private static List<INDArray> labelsMasks(Model model, Random random) {
        var layers = Calls.layersByName(model);
        var last = layers.get(model instanceof ComputationGraph ? "out" : Integer.toString(layers.size() - 1));
        Layer layer = last == null ? null : last.conf().getLayer();
        INDArray byRow = Calls.mask(random, Calls.Padding.END, BATCH, 1);
        INDArray byStep = Samples.mask(random, BATCH, STEPS);
        if (layer instanceof OutputLayer) return List.of(byRow, Samples.mask(random, BATCH, 2).muliColumnVector(byRow));
        if (layer instanceof LossLayer) return List.of(byRow);
        if (layer instanceof RnnOutputLayer output && output.getRnnDataFormat() != RNNFormat.NWC) return List.of(byStep, Samples.mask(random, BATCH, 2, STEPS));
        return layer instanceof RnnOutputLayer || layer instanceof RnnLossLayer ? List.of(byStep) : List.of();
    }

    /** A normalizer leaves zeros at masked steps, which a backward pass then reads. */
    private static void writeStandardized(Fixtures fixtures) throws Exception {
        Random random = new Random(1);
        Model model = new Zoo.Specimen("standardized", () -> Zoo.chain(Zoo.defaults(), InputType.recurrent(3), Map.of(), new Bidirectional(lstm()), output())).build();
        INDArray[] inputs = {SERIES.sample(random, BATCH, STEPS).addi(2)};
        INDArray[] masks = {Calls.mask(random, Calls.Padding.END, BATCH, STEPS)};
        DataSet data = new DataSet(inputs[0].dup(), Samples.random(random, BATCH, 2, STEPS).addi(3), masks[0], masks[0]);
        NormalizerStandardize normalizer = new NormalizerStandardize();
        normalizer.fitLabel(true);
        normalizer.fit(data);
        normalizer.transform(data);
        INDArray[] outputs = Calls.output(model, new INDArray[] {data.getFeatures()}, masks, masks);
        normalizer.revertLabels(outputs[0], masks[0]);

        Report report = new Report().with("masked", List.of(Calls.report(inputs, masks, masks, outputs)));
        fixtures.add("standardized.zip", "model", report, file -> {
            ModelSerializer.writeModel(model, file, false);
            ModelSerializer.addNormalizerToModel(file, normalizer);
        });
    }

    /** Whether DL4J takes a single step of this network without its axis. */
    private static boolean dropsAxis(Zoo.Specimen specimen) {
        // #if beta7..beta7
        if (specimen.name().endsWith("-over-time")) return false;
        // #end
        return specimen.inputs().length == 1 && timeAxis(specimen.inputs()[0]) == 2;
    }

    /** 0 for an input without steps. */
    private static int timeAxis(Zoo.Input input) {
        return Math.max(0, Arrays.stream(input.shape()).boxed().toList().indexOf(T));
    }

    private static int[] sides(int[] shape) {
        return Arrays.stream(shape).map(side -> side == N ? BATCH : side == T ? STEPS : side).toArray();
    }

    private static ComputationGraphConfiguration.GraphBuilder graph(String... inputs) {
        return Zoo.defaults().graphBuilder().addInputs(inputs);
    }

    private static <L extends BaseRecurrentLayer> L in(RNNFormat format, L layer) {
        layer.setRnnDataFormat(format);
        return layer;
    }

    private static RnnOutputLayer in(RNNFormat format, RnnOutputLayer layer) {
        layer.setRnnDataFormat(format);
        return layer;
    }

    /** The network's defaults do not reach a layer within two wrappers. */
    private static <L extends FeedForwardLayer> L sized(L layer, int inputs) {
        layer.setNIn(inputs);
        if (layer.getActivationFn() == null) layer.setActivationFn(Activation.TANH.getActivationFunction());
        layer.setWeightInitFn(new org.deeplearning4j.nn.weights.WeightInitXavier());
        layer.setIUpdater(new org.nd4j.linalg.learning.config.Sgd());
        layer.setBiasInit(0);
        return layer;
    }

    private static LSTM lstm() {
        return ZooSequences.lstm();
    }

    private static GravesLSTM graves() {
        return new GravesLSTM.Builder().nOut(2).build();
    }

    private static SimpleRnn simple() {
        return new SimpleRnn.Builder().nOut(2).build();
    }

    private static RnnOutputLayer output() {
        return ZooSequences.output(2);
    }

    private static GlobalPoolingLayer pooling(PoolingType method) {
        return new GlobalPoolingLayer.Builder(method).pnorm(3).build();
    }

    private static EmbeddingSequenceLayer embedding(RNNFormat format) {
        return new EmbeddingSequenceLayer.Builder().nIn(5).nOut(3).hasBias(true).outputDataFormat(format).inferInputLength(true).build();
    }
}
// #end
