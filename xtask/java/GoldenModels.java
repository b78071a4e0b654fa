// #if 0.7.2..
import java.io.File;
import java.util.*;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
// #if 0.9.1..
import org.nd4j.linalg.learning.config.*;
// #end

/** Fixtures of model zips. */
final class GoldenModels {
    private static final Zoo.Input ROWS = Zoo.Input.of(Zoo.N, 4);

    /** Every specimen of the zoo, without its updater. */
    static void writeSpecimens(Fixtures fixtures, List<Zoo.Specimen> specimens) throws Exception {
        Samples.use("FLOAT");
        for (Zoo.Specimen specimen : specimens) {
            Model model = specimen.build();
            fixtures.add(specimen.name() + ".zip", "model", report(model, specimen), file -> ModelSerializer.writeModel(model, file, false));
        }
    }

    private static Report report(Model model, Zoo.Specimen specimen) {
        INDArray[] inputs = specimen.sample(2, 5);
        if (inputs.length == 0) return Networks.parameters(model);
        Report outputs = new Report().tensors("output", Networks.output(model, inputs));
        return Networks.parameters(model).with("inputs", new Report().tensors("input", inputs)).with("computed", outputs);
    }

    private static Zoo.Specimen perceptron(String name, NeuralNetConfiguration.Builder defaults, Layer... hidden) {
        Layer[] layers = Arrays.copyOf(hidden, hidden.length + 1);
        layers[hidden.length] = ZooFlat.output(2);
        return new Zoo.Specimen(name, () -> Zoo.chain(defaults, InputType.feedForward(4), Map.of(), layers), ROWS);
    }

    private static NeuralNetConfiguration.Builder adam() {
        // #if 0.9.1..
        return Zoo.defaults().updater(new Adam(0.01, 0.9, 0.999, 1e-8));
        // #else
        return Zoo.defaults().updater(org.deeplearning4j.nn.conf.Updater.ADAM).learningRate(0.01);
        // #end
    }

    static void write(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        // #if 0.9.1..
        addTrained(fixtures, new Zoo.Specimen("adam-convolution-1d", () -> Zoo.chain(adam(), InputType.recurrent(2), Map.of(),
                new Convolution1DLayer.Builder(3).convolutionMode(org.deeplearning4j.nn.conf.ConvolutionMode.Same).nIn(2).nOut(4).build(),
                ZooSequences.output(2)), Zoo.Input.of(Zoo.N, 2, Zoo.T)));
        // #end
        // #if M1..M1.1
        // Later releases cannot train with it.
        addTrained(fixtures, perceptron("adabelief", Zoo.defaults().updater(new AdaBelief()), ZooFlat.dense(3)));
        // #end
        // #if ..beta7
        writeTrained(fixtures);
        writeContainers(fixtures);
        // #end
        // #if M2.1..
        writeTrained(fixtures);
        writeContainers(fixtures);
        // #end
    }

    private static void writeTrained(Fixtures fixtures) throws Exception {
        addTrained(fixtures, perceptron("adam", adam(), ZooFlat.dense(3)));
        addTrained(fixtures, perceptron("adam-batch-norm", adam(), ZooFlat.dense(3), new BatchNormalization.Builder().build()));
        addTrained(fixtures, new Zoo.Specimen("adam-graph", () -> Zoo.graph(ZooGraphs.branching(adam().graphBuilder())), ROWS, Zoo.Input.of(Zoo.N, 2)));
        addTrained(fixtures, new Zoo.Specimen("adam-convolution", () -> Zoo.chain(adam(), InputType.convolutional(3, 4, 2), Map.of(),
                ZooImages.convolution(2).build(), ZooFlat.output(2)), Zoo.Input.of(Zoo.N, 2, 3, 4)));
        // #if 0.9.1..
        List<IUpdater> updaters = new ArrayList<>(List.of(new Sgd(), new Nesterovs(), new AdaGrad(), new RmsProp(), new Nadam(), new AdaMax(), new AdaDelta()));
        // #if beta3..
        updaters.add(new AMSGrad());
        // #end
        for (IUpdater updater : updaters) {
            addTrained(fixtures, perceptron(updater.getClass().getSimpleName().toLowerCase(), Zoo.defaults().updater(updater), ZooFlat.dense(3)));
        }
        addTrained(fixtures, perceptron("mixed-updaters", adam(), new DenseLayer.Builder().nOut(3).updater(new Nesterovs()).build(),
                // #if beta3..
                new DenseLayer.Builder().nOut(2).updater(new Adam(0.02)).biasUpdater(new RmsProp()).build(),
                // #else
                new DenseLayer.Builder().nOut(2).learningRate(0.02).biasLearningRate(0.03).build(),
                // #end
                new AutoEncoder.Builder().nOut(3).build(), ZooFlat.dense(2)));
        addTrained(fixtures, new Zoo.Specimen("adam-frozen", () -> new org.deeplearning4j.nn.transferlearning.TransferLearning.Builder(
                Zoo.chain(adam(), InputType.feedForward(4), Map.of(), ZooFlat.dense(3), ZooFlat.dense(3), ZooFlat.output(2)))
                .fineTuneConfiguration(new org.deeplearning4j.nn.transferlearning.FineTuneConfiguration.Builder().seed(1).build())
                .setFeatureExtractor(0).build(), ROWS));
        // #end
        // #if beta3..
        var schedule = new org.nd4j.linalg.schedule.StepSchedule(org.nd4j.linalg.schedule.ScheduleType.ITERATION, 0.01, 0.5, 2);
        addTrained(fixtures, perceptron("adam-schedule-vae", Zoo.defaults().updater(new Adam(schedule)), ZooFlat.dense(3),
                new org.deeplearning4j.nn.conf.layers.variational.VariationalAutoencoder.Builder().nOut(2).encoderLayerSizes(2).decoderLayerSizes(2).build()));
        addTrained(fixtures, new Zoo.Specimen("adam-separable", () -> Zoo.chain(adam().biasUpdater(new Adam(0.02)), InputType.convolutional(3, 4, 2), Map.of(),
                new SeparableConvolution2D.Builder(2, 2).nOut(2).build(), ZooFlat.output(2)), Zoo.Input.of(Zoo.N, 2, 3, 4)));
        addTrained(fixtures, new Zoo.Specimen("adam-bidirectional", () -> Zoo.chain(adam().biasUpdater(new Adam(0.02)), InputType.recurrent(2), Map.of(),
                new org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional(ZooSequences.lstm()), ZooSequences.output(2)), Zoo.Input.of(Zoo.N, 2, Zoo.T)));
        // #end
    }

    /** Three real steps toward random targets, so that every part of the state differs. */
    private static void addTrained(Fixtures fixtures, Zoo.Specimen specimen) throws Exception {
        Model model = specimen.build();
        for (int step = 0; step < 3; step++) {
            INDArray[] inputs = specimen.sample(3 + step, 4);
            INDArray[] labels = Networks.output(model, specimen.sample(3 + step, 4));
            Random random = new Random(step);
            for (int i = 0; i < labels.length; i++) {
                labels[i] = labels[i].dup('c');
                for (int j = 0; j < labels[i].length(); j++) labels[i].data().put(j, (double) random.nextInt(2));
            }
            Networks.step(model, inputs, labels);
        }
        Report report = report(model, specimen).with("trained", true).with("updater", UpdaterStates.of(model));
        fixtures.add(specimen.name() + ".zip", "model", report, file -> ModelSerializer.writeModel(model, file, true));
    }

    /** Models that differ in what else the zip holds. */
    private static void writeContainers(Fixtures fixtures) throws Exception {
        Zoo.Specimen plain = perceptron("plain", Zoo.defaults(), ZooFlat.dense(3));
        Model model = plain.build();
        NormalizerStandardize normalizer = new NormalizerStandardize();
        normalizer.fit(new DataSet(plain.sample(4, 0)[0], Samples.counting('c', 4, 2)));
        fixtures.add("with-normalizer.zip", "model", report(model, plain).with("normalizer", GoldenNormalizers.statistics(normalizer)), file -> {
            ModelSerializer.writeModel(model, file, false);
            ModelSerializer.addNormalizerToModel(file, normalizer);
            // #if beta..
            ModelSerializer.addObjectToFile(file, "labels", new ArrayList<>(List.of("cat", "dog")));
            // #end
        });
        // #if beta3..
        Zoo.Specimen empty = new Zoo.Specimen("empty", () -> Zoo.chain(Zoo.defaults(), InputType.feedForward(4), Map.of(),
                new ActivationLayer.Builder().activation(Activation.RELU).build()), ROWS);
        fixtures.add("no-parameters.zip", "model", report(empty.build(), empty), file -> ModelSerializer.writeModel(empty.build(), file, false));
        // #end
        // #if beta4..
        var half = ((org.deeplearning4j.nn.multilayer.MultiLayerNetwork) model).convertDataType(org.nd4j.linalg.api.buffer.DataType.HALF);
        fixtures.add("half.zip", "model", Networks.parameters(half), file -> ModelSerializer.writeModel(half, file, false));
        // #end
        Samples.use("DOUBLE");
        Zoo.Specimen precise = perceptron("double", Zoo.defaults(), ZooFlat.dense(3));
        fixtures.add("double.zip", "model", report(precise.build(), precise), file -> ModelSerializer.writeModel(precise.build(), file, false));
        Samples.use("FLOAT");
    }
}
// #end
