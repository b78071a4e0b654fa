// #if M2.1..
import java.io.ByteArrayInputStream;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.datavec.api.io.labels.ParentPathLabelGenerator;
import org.datavec.api.records.reader.impl.csv.CSVSequenceRecordReader;
import org.datavec.api.split.FileSplit;
import org.datavec.api.split.NumberedFileInputSplit;
import org.datavec.image.loader.NativeImageLoader;
import org.datavec.image.recordreader.ImageRecordReader;
import org.deeplearning4j.datasets.datavec.RecordReaderDataSetIterator;
import org.deeplearning4j.datasets.datavec.SequenceRecordReaderDataSetIterator;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.ImagePreProcessingScaler;

/** Folders of pictures and of sequence tables, what DataVec's readers make of them, and models' answers to that. */
final class ExampleFolders {
    /** Sorted by value, without regard to case, or by UTF-8, they would come in other orders. */
    private static final List<String> CLASSES = List.of("2", "10", "apple", "Zebra", "a.b c", "\uFF21", "\uD83D\uDC08");
    private static final int SEQUENCES = 12;

    static void write(File folder) throws Exception {
        Report report = new Report().with("pictures", pictures(folder)).with("sequences", sequences(folder));
        Files.writeString(new File(folder, "folders.json").toPath(), Report.json(report));
    }

    /** A model that fits several sizes of picture, with its answer to the fixture {@code rgb.png}. */
    static void writeModel(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        Layer output = new OutputLayer.Builder().nOut(2).activation(Activation.SOFTMAX).build();
        MultiLayerNetwork network = pooling(InputType.convolutional(8, 12, 3, CNN2DFormat.NHWC), output);
        network.setParams(Samples.random(new Random(1), 1, (int) network.numParams()).muli(0.25));
        var scaler = new ImagePreProcessingScaler();

        var picture = new ByteArrayInputStream(Drawings.encode(new Drawings(6, 10).draw("rgb"), "png"));
        INDArray features = new NativeImageLoader(8, 12, 3).asMatrix(picture, false).dup('c');
        scaler.transform(features);
        Report report = new Report().with("computed", new Report().tensor("output_0", network.output(features)));
        fixtures.add("pooling.zip", "model", report, file -> save(network, scaler, file));
    }

    private static Report pictures(File folder) throws Exception {
        File root = new File(folder, "classes");
        for (int i = 0; i < 2 * CLASSES.size(); i++) {
            String format = i % 2 == 0 ? "png" : "bmp";
            Path file = root.toPath().resolve(CLASSES.get(i / 2)).resolve(i + "." + format);
            Files.createDirectories(file.getParent());
            Files.write(file, Drawings.encode(new Drawings(9 + 3 * i, 40 - i).draw(i % 3 == 0 ? "grey" : "rgb"), format));
        }

        Report models = new Report();
        models.with("lenet.zip", answers(folder, "lenet.zip", root, 28, 28, 1, InputType.convolutional(28, 28, 1)));
        models.with("last.zip", answers(folder, "last.zip", root, 12, 16, 3, InputType.convolutional(12, 16, 3, CNN2DFormat.NHWC)));
        models.with("flat.zip", answers(folder, "flat.zip", root, 11, 13, 3, InputType.convolutionalFlat(11, 13, 3)));
        models.with("dense.zip", answers(folder, "dense.zip", root, 9, 9, 3, InputType.feedForward(243)));

        ImageRecordReader reader = reader(root, 5, 4, 3);
        Report examples = new Report();
        for (var batches = new RecordReaderDataSetIterator(reader, 1, 1, CLASSES.size()); batches.hasNext(); ) {
            DataSet example = batches.next();
            examples.with(reader.getCurrentFile().getName(), GoldenDataSets.report(example));
        }
        return new Report().with("classes", reader.getLabels()).with("examples", examples).with("models", models);
    }

    private static ImageRecordReader reader(File root, int height, int width, int channels) throws Exception {
        ImageRecordReader reader = new ImageRecordReader(height, width, channels, new ParentPathLabelGenerator());
        reader.initialize(new FileSplit(root, NativeImageLoader.ALLOWED_FORMATS));
        return reader;
    }

    /** Saves a model with a scaler, and reports its output for each picture. */
    private static Report answers(File folder, String name, File root, int height, int width, int channels, InputType type) throws Exception {
        Layer output = new OutputLayer.Builder().nOut(CLASSES.size()).activation(Activation.SOFTMAX).build();
        MultiLayerNetwork network = type instanceof InputType.InputTypeFeedForward ? network(type, output) : pooling(type, output);
        var scaler = new ImagePreProcessingScaler();
        save(network, scaler, new File(folder, name));

        ImageRecordReader reader = reader(root, height, width, channels);
        Report outputs = new Report();
        for (var batches = new RecordReaderDataSetIterator(reader, 1, 1, CLASSES.size()); batches.hasNext(); ) {
            INDArray features = batches.next().getFeatures();
            scaler.transform(features);
            if (!(type instanceof InputType.InputTypeConvolutional pictures)) features = features.reshape(1, -1);
            else if (pictures.getFormat() == CNN2DFormat.NHWC) features = features.permute(0, 2, 3, 1).dup('c');
            outputs.with(reader.getCurrentFile().getName(), new Report().tensor("output_0", network.output(features)));
        }
        return outputs;
    }

    private static Report sequences(File folder) throws Exception {
        File root = new File(folder, "sequences");
        root.mkdirs();
        Random random = new Random(1);
        for (int i = 0; i < SEQUENCES; i++) {
            StringBuilder table = new StringBuilder("x,y,class\n");
            for (int step = 0; step <= (5 * i + 2) % 7; step++) {
                table.append(random.nextInt(200) / 100.0 + "," + (float) random.nextGaussian() + "," + random.nextInt(3) + "\n");
            }
            Files.writeString(new File(root, "run-" + i + ".csv").toPath(), table);
        }

        var reader = new CSVSequenceRecordReader(1);
        reader.initialize(new NumberedFileInputSplit(root + "/run-%d.csv", 0, SEQUENCES - 1));
        DataSet data = new SequenceRecordReaderDataSetIterator(reader, SEQUENCES, 3, 2).next();

        Report models = new Report();
        for (RNNFormat format : RNNFormat.values()) {
            INDArray features = format == RNNFormat.NCW ? data.getFeatures() : data.getFeatures().permute(0, 2, 1);
            Layer lastStep = new LastTimeStep(new LSTM.Builder().nOut(4).dataFormat(format).build());
            Layer output = new OutputLayer.Builder().nIn(4).nOut(3).activation(Activation.SOFTMAX).build();
            MultiLayerNetwork network = network(InputType.recurrent(2, format), lastStep, output);
            ModelSerializer.writeModel(network, new File(folder, format + ".zip"), false);
            INDArray answer = network.output(features.dup('f'), false, data.getFeaturesMaskArray(), null);
            models.with(format + ".zip", new Report().tensor("output_0", answer));
        }
        return new Report().with("data", GoldenDataSets.report(data)).with("models", models);
    }

    private static void save(MultiLayerNetwork network, ImagePreProcessingScaler scaler, File file) throws Exception {
        ModelSerializer.writeModel(network, file, false);
        ModelSerializer.addNormalizerToModel(file, scaler);
    }

    private static MultiLayerNetwork pooling(InputType type, Layer output) {
        Layer pooling = new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build();
        return network(type, new ConvolutionLayer.Builder(3, 3).nOut(2).build(), pooling, output);
    }

    private static MultiLayerNetwork network(InputType type, Layer... layers) {
        var builder = new NeuralNetConfiguration.Builder().seed(1).activation(Activation.TANH).list(layers);
        MultiLayerNetwork network = new MultiLayerNetwork(builder.setInputType(type).build());
        network.init();
        return network;
    }
}
// #end
