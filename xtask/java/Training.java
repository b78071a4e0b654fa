// #if 0.7.2..
import java.io.File;
import java.nio.file.Files;
import java.util.*;
import java.util.function.Consumer;
import java.util.function.Function;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.OptimizationAlgorithm;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration.Builder;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
// #if alpha..
import org.nd4j.linalg.learning.config.*;
import org.nd4j.linalg.schedule.*;
// #end

/**
 * Trains small networks with each updater and setting, so that a conversion can be judged by how training goes on.
 *
 * <p>Words in a case's name say what it needs: {@code image} and {@code sequence} choose the data, {@code fresh} saves
 * no updater state, and {@code random} trains a second time with another seed.
 */
final class Training {
    private static final int BATCH = 8, STEPS_BEFORE = 4, STEPS_AFTER = 5;

    private record Case(String updater, Consumer<Builder> settings, Function<Builder, Model> network) {}

    private final Map<String, Case> cases = new LinkedHashMap<>();

    /** Writes each case as {@code NAME.zip}, and as it is some steps later. */
    static void start(File folder) throws Exception {
        Training training = new Training();
        training.addUpdaters();
        // #if ..beta3
        training.addSettings();
        training.addSchedules();
        training.addNetworks();
        // #end
        for (var entry : training.cases.entrySet()) start(entry.getKey(), entry.getValue(), folder);
    }

    private static void start(String name, Case specimen, File folder) throws Exception {
        Builder builder = withUpdater(specimen.updater);
        specimen.settings.accept(builder);
        Model model = new Zoo.Specimen(name, () -> specimen.network.apply(builder)).build();
        // #if beta3..beta3
        // Only the builder of a graph passes this on.
        if (model instanceof MultiLayerNetwork chain) chain.getLayerWiseConfigurations().setLegacyBatchScaledL2(name.contains("legacy"));
        // #end
        train(model, name, STEPS_BEFORE);

        File file = new File(folder, name + ".zip");
        ModelSerializer.writeModel(model, file, !name.contains("fresh"));

        // The reference is unbroken training, unless that depends on something that is not saved.
        boolean reloads = name.contains("fresh") || name.contains("random") || name.contains("line-search");
        // #if ..0.7.2
        // The velocity of Nesterovs never reaches the file.
        reloads |= specimen.updater.equals("nesterovs");
        // #end
        if (reloads) trainOn(file);
        else finish(model, file, "later");
    }

    /** Trains every model in the folder on. What DL4J throws goes into {@code NAME.error}. */
    static void goOn(File folder) throws Exception {
        for (File file : folder.listFiles((parent, name) -> name.endsWith(".zip"))) {
            try {
                trainOn(file);
            } catch (Exception failure) {
                Files.writeString(beside(file, "error").toPath(), failure.toString());
            }
        }
    }

    private static void trainOn(File file) throws Exception {
        finish(Networks.load(file), file, "later");
        if (file.getName().contains("random")) finish(Networks.load(file), file, "reseeded");
    }

    private static void finish(Model model, File file, String extension) throws Exception {
        Nd4j.getRandom().setSeed(extension.length());
        train(model, file.getName(), STEPS_AFTER);
        ModelSerializer.writeModel(model, beside(file, extension), false);
    }

    private static File beside(File file, String extension) {
        return new File(file.getParentFile(), file.getName().replaceFirst("zip$", extension));
    }

    private static void train(Model model, String name, int steps) {
        int[] inputShape = {BATCH, 4};
        int[] labelShape = {BATCH, 2};
        if (name.contains("image")) inputShape = new int[] {BATCH, 2, 5, 5};
        if (name.contains("sequence")) {
            inputShape = new int[] {BATCH, 4, 6};
            labelShape = new int[] {BATCH, 2, 6};
        }

        Random random = new Random(steps);
        for (int step = 0; step < steps; step++) {
            INDArray[] inputs = {Samples.random(random, inputShape)};
            INDArray[] labels = {Samples.random(random, labelShape)};
            Networks.step(model, inputs, labels);
        }
    }

    private static Builder withUpdater(String name) {
        Builder builder = new Builder().seed(1).activation(Activation.TANH);
        builder.optimizationAlgo(OptimizationAlgorithm.STOCHASTIC_GRADIENT_DESCENT);
        // #if ..0.9.1
        if (name.equals("adadelta")) builder.rho(0.95);
        return builder.updater(Updater.valueOf(name.toUpperCase())).learningRate(name.endsWith("adam") ? 0.01 : 0.1).regularization(true);
        // #else
        return builder.updater(switch (name) {
            case "sgd" -> new Sgd(0.1);
            case "nesterovs" -> new Nesterovs(0.1, 0.9);
            case "adam" -> new Adam(0.01);
            case "adamax" -> new AdaMax(0.1);
            case "nadam" -> new Nadam(0.01);
            case "amsgrad" -> new AMSGrad(0.01);
            case "adagrad" -> new AdaGrad(0.1);
            case "rmsprop" -> new RmsProp(0.02);
            case "adadelta" -> new AdaDelta();
            default -> new NoOp();
        });
        // #end
    }

    private void add(String updater, String what, Consumer<Builder> settings) {
        add(updater, what, settings, builder -> chain(builder, dense()));
    }

    private void add(String updater, String what, Consumer<Builder> settings, Function<Builder, Model> network) {
        cases.put(updater + "-" + what, new Case(updater, settings, network));
    }

    private void addUpdaters() {
        var updaters = new ArrayList<>(List.of("sgd", "nesterovs", "adam", "adagrad", "rmsprop", "adadelta", "none"));
        // #if 0.9.1..
        updaters.addAll(List.of("adamax", "nadam"));
        // #end
        // #if beta3..
        updaters.add("amsgrad");
        // #end
        for (String updater : updaters) {
            add(updater, "plain", builder -> {});
            add(updater, "l2", builder -> builder.l2(0.03));
            // #if ..0.9.1
            add(updater, "fresh", builder -> {});
            add(updater, "renormalized", builder -> builder.gradientNormalization(GradientNormalization.RenormalizeL2PerLayer));
            // #end
            // #if beta3..beta3
            add(updater, "legacy", builder -> builder.legacyBatchScaledL2(true).l2(0.03));
            // #end
        }
    }

    // #if ..beta3
    private void addSettings() {
        for (String updater : List.of("sgd", "adam")) {
            add(updater, "l1", builder -> builder.l1(0.02));
            add(updater, "whole-batch", builder -> builder.miniBatch(false).l2(0.03));
            for (var kind : GradientNormalization.values()) {
                if (kind == GradientNormalization.None) continue;
                add(updater, kind.name(), builder -> builder.gradientNormalization(kind).gradientNormalizationThreshold(0.3));
            }
        }
        add("none", "l1", builder -> builder.l1(0.02));
        add("sgd", "line-search", builder -> builder.optimizationAlgo(OptimizationAlgorithm.LINE_GRADIENT_DESCENT).l2(0.03));
        add("sgd", "line-search-lbfgs", builder -> builder.optimizationAlgo(OptimizationAlgorithm.LBFGS));
        add("sgd", "line-search-conjugate", builder -> builder.optimizationAlgo(OptimizationAlgorithm.CONJUGATE_GRADIENT));
        add("sgd", "line-search-l1", builder -> builder.optimizationAlgo(OptimizationAlgorithm.LINE_GRADIENT_DESCENT).l1(0.2));
        add("sgd", "maximize", builder -> builder.minimize(false));
        add("sgd", "random-dropout", builder -> builder.dropOut(0.7));
        // #if 0.9.1..
        add("sgd", "bias-penalties", builder -> builder.l1Bias(0.02).l2Bias(0.03));
        // #end
        // #if ..0.9.1
        for (String updater : List.of("sgd", "nesterovs", "adam")) add(updater, "bias-rate", builder -> builder.biasLearningRate(0.3));
        add("sgd", "bias-rate-l1", builder -> builder.biasLearningRate(0.3).l1(0.02));
        add("adam", "epsilon", builder -> builder.epsilon(0.01));
        add("rmsprop", "epsilon", builder -> builder.epsilon(0.01));
        add("sgd", "switched-off-l2", builder -> builder.regularization(false).l2(0.03));
        add("adadelta", "unset-rho", builder -> builder.rho(Double.NaN));
        add("sgd", "iterations", builder -> builder.iterations(3));
        add("sgd", "random-drop-connect", builder -> builder.dropOut(0.7).useDropConnect(true));
        // #else
        add("sgd", "bias-rate", builder -> builder.biasUpdater(new Sgd(0.3)).l1Bias(0.02));
        add("adam", "legacy-bias-updater", builder -> builder.legacyBatchScaledL2(true).biasUpdater(new Nesterovs(0.3, 0.5)));
        add("sgd", "random-drop-connect", builder -> builder.weightNoise(new org.deeplearning4j.nn.conf.weightnoise.DropConnect(0.7)));
        // #end
    }

    private void addSchedules() {
        Map<Integer, Double> rates = new HashMap<>(Map.of(2, 0.05, 6, 0.2));
        Map<Integer, Double> momenta = new HashMap<>(Map.of(6, 0.3));
        // #if ..0.9.1
        for (String updater : List.of("sgd", "nesterovs", "adam")) {
            add(updater, "schedule", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Schedule).learningRateSchedule(rates));
            add(updater, "schedule-bias-rate", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Schedule).learningRateSchedule(rates).biasLearningRate(0.3));
            add(updater, "exponential-bias-rate", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Exponential).lrPolicyDecayRate(0.95).biasLearningRate(0.3));
        }
        add("sgd", "schedule-l1", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Schedule).learningRateSchedule(rates).l1(0.02));
        add("sgd", "inverse", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Inverse).lrPolicyDecayRate(0.05).lrPolicyPower(0.75));
        add("sgd", "step", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Step).lrPolicyDecayRate(0.8).lrPolicySteps(6));
        add("sgd", "sigmoid", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Sigmoid).lrPolicyDecayRate(0.5).lrPolicySteps(1));
        add("sgd", "poly", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Poly).lrPolicyPower(2));
        // Not every builder accepts this policy.
        add("sgd", "torch-step", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Step).lrPolicyDecayRate(0.5).lrPolicySteps(12), builder -> {
            var network = (MultiLayerNetwork) chain(builder, dense());
            for (var layer : network.getLayers()) layer.conf().setLearningRatePolicy(LearningRatePolicy.TorchStep);
            return network;
        });
        add("nesterovs", "momentum-ahead", builder -> builder.momentum(0.9).momentumAfter(momenta));
        add("nesterovs", "momentum-passed", builder -> builder.momentum(0.9).momentumAfter(new HashMap<>(Map.of(2, 0.5, 6, 0.3))));
        add("adam", "schedule-graph", builder -> builder.learningRateDecayPolicy(LearningRatePolicy.Schedule).learningRateSchedule(rates), Training::graph);
        // #else
        rates.put(0, 0.1);
        momenta.put(0, 0.9);
        var unit = ScheduleType.ITERATION;
        for (ISchedule schedule : List.of(new MapSchedule(unit, rates), new ExponentialSchedule(unit, 0.1, 0.9),
                new InverseSchedule(unit, 0.1, 0.2, 0.75), new StepSchedule(unit, 0.1, 0.5, 3),
                new PolySchedule(unit, 0.1, 2, 20), new SigmoidSchedule(unit, 0.1, 0.5, 3))) {
            String name = schedule.getClass().getSimpleName();
            add("sgd", name + "-l1", builder -> builder.updater(new Sgd(schedule)).l1(0.02));
            add("adam", name + "-legacy", builder -> builder.updater(new Adam(schedule)).legacyBatchScaledL2(true));
        }
        add("nesterovs", "momentum-ahead", builder -> builder.updater(new Nesterovs(0.1, new MapSchedule(unit, momenta))));
        // #end
    }

    private void addNetworks() {
        Consumer<Builder> decay = builder -> builder.l2(0.03);
        Consumer<Builder> clipping = builder -> builder.gradientNormalization(GradientNormalization.ClipL2PerLayer).gradientNormalizationThreshold(0.3);
        Function<Builder, Model> normalized = builder -> chain(builder, dense(), new BatchNormalization.Builder().nIn(4).nOut(4).build());
        add("adam", "graph", decay, Training::graph);
        add("adam", "image", decay, builder -> image(builder, 0));
        add("sgd", "image-random-pooling-dropout", builder -> {}, builder -> image(builder, 0.7));
        add("adam", "sequence", decay, builder -> sequence(builder, BackpropType.Standard, lstm()));
        add("sgd", "sequence-truncated", decay, builder -> sequence(builder, BackpropType.TruncatedBPTT, lstm()));
        add("sgd", "sequence-random-dropout", builder -> {}, builder -> sequence(builder, BackpropType.Standard, new GravesLSTM.Builder().nIn(4).nOut(4).dropOut(0.7).build()));
        add("sgd", "image-random-activation-dropout", builder -> {}, builder -> initialized(builder.list(
                new ConvolutionLayer.Builder(4, 4).nOut(1).build(), new ActivationLayer.Builder().activation(Activation.TANH).dropOut(0.7).build(), output())
                .setInputType(InputType.convolutional(5, 5, 2)).build()));
        add("nesterovs", "batch-norm", decay, normalized);
        add("sgd", "batch-norm-clipped", clipping, normalized);
        add("adam", "autoencoder", decay, builder -> chain(builder, new AutoEncoder.Builder().nIn(4).nOut(4).corruptionLevel(0).build()));
        // #if 0.9.1..
        add("adam", "frozen", decay, builder -> chain(builder, new org.deeplearning4j.nn.conf.layers.misc.FrozenLayer(dense()), dense()));
        // #end
        // #if ..0.9.1
        add("sgd", "pretrain", builder -> {}, builder -> {
            var list = builder.list(new AutoEncoder.Builder().nIn(4).nOut(4).corruptionLevel(0).build(), output());
            return initialized(list.pretrain(true).build());
        });
        add("sgd", "pretrain-nothing", builder -> {}, builder -> initialized(builder.list(dense(), output()).pretrain(true).build()));
        add("sgd", "no-backprop", builder -> {}, builder -> initialized(builder.list(dense(), output()).backprop(false).build()));
        // #else
        Consumer<Builder> legacy = builder -> builder.legacyBatchScaledL2(true).l2(0.03);
        add("adam", "legacy-graph", legacy, Training::graph);
        add("nesterovs", "legacy-batch-norm", legacy, normalized);
        add("adam", "legacy-frozen-with-backprop", legacy,
                builder -> chain(builder, dense(), new org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop(dense())));
        add("adam", "legacy-sequence-bidirectional", legacy, builder -> sequence(builder, BackpropType.Standard,
                new org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional(org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional.Mode.ADD, lstm())));
        // #end
    }
    // #end

    private static Layer dense() {
        return new DenseLayer.Builder().nIn(4).nOut(4).build();
    }

    private static Layer lstm() {
        return new GravesLSTM.Builder().nIn(4).nOut(4).build();
    }

    private static Layer output() {
        return new OutputLayer.Builder(LossFunction.MSE).activation(Activation.IDENTITY).nIn(4).nOut(2).build();
    }

    private static Model initialized(MultiLayerConfiguration configuration) {
        var network = new MultiLayerNetwork(configuration);
        network.init();
        return network;
    }

    private static Model chain(Builder builder, Layer... hidden) {
        Layer[] layers = Arrays.copyOf(hidden, hidden.length + 1);
        layers[hidden.length] = output();
        return initialized(builder.list(layers).build());
    }

    private static Model graph(Builder builder) {
        var layers = builder.graphBuilder().addInputs("in").addLayer("left", dense(), "in").addLayer("right", dense(), "in");
        layers.addVertex("sum", new org.deeplearning4j.nn.conf.graph.ElementWiseVertex(org.deeplearning4j.nn.conf.graph.ElementWiseVertex.Op.Add), "left", "right");
        var graph = new ComputationGraph(layers.addLayer("out", output(), "sum").setOutputs("out").build());
        graph.init();
        return graph;
    }

    private static Model image(Builder builder, double poolingDropout) {
        var convolution = new ConvolutionLayer.Builder(2, 2).nOut(1).build();
        var pooling = new SubsamplingLayer.Builder(SubsamplingLayer.PoolingType.AVG).kernelSize(2, 2).stride(2, 2);
        if (poolingDropout > 0) pooling.dropOut(poolingDropout);
        return initialized(builder.list(convolution, pooling.build(), output()).setInputType(InputType.convolutional(5, 5, 2)).build());
    }

    private static Model sequence(Builder builder, BackpropType type, Layer recurrent) {
        var output = new RnnOutputLayer.Builder(LossFunction.MSE).activation(Activation.IDENTITY).nIn(4).nOut(2).build();
        return initialized(builder.list(recurrent, output).backpropType(type).tBPTTForwardLength(3).tBPTTBackwardLength(3).build());
    }
}
// #end
