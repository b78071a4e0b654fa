// #if 0.7.2..
import java.io.File;
import java.util.List;
import java.util.Random;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.dataset.api.preprocessor.*;
import org.nd4j.linalg.dataset.api.preprocessor.serializer.*;

/** Fixtures of normalizers, each with data and what DL4J's transform and revert make of it. */
final class GoldenNormalizers {
    /** The seeds of the data that is fitted, and of the data that is transformed. */
    private static final long FITTED = 1, UNSEEN = 2;

    static void write(Fixtures fixtures) throws Exception {
        // #if M2.1..
        List<String> types = List.of("FLOAT", "DOUBLE");
        List<Integer> ranks = List.of(2, 3, 4);
        // #else
        List<String> types = List.of("FLOAT");
        List<Integer> ranks = List.of(2);
        // #end
        for (String type : types) {
            Samples.use(type);
            for (int rank : ranks) {
                String suffix = "-" + type.toLowerCase() + "-rank" + rank + ".bin";
                for (DataNormalization normalizer : List.<DataNormalization>of(new NormalizerStandardize(), new NormalizerMinMaxScaler(-0.3, 1.1))) {
                    normalizer.fitLabel(rank != 4);
                    normalizer.fit(data(FITTED, rank));
                    String name = normalizer instanceof NormalizerStandardize ? "standardize" : "min-max";
                    add(fixtures, name + suffix, normalizer, data(UNSEEN, rank));
                }
                // #if beta2..
                add(fixtures, "image" + suffix, new ImagePreProcessingScaler(rank == 2 ? 0 : -0.3, rank == 2 ? 1 : 1.1), data(UNSEEN, rank));
                // #end
            }
            writeMulti(fixtures, "-" + type.toLowerCase() + ".bin");
            // #if beta3..
            // It cannot be saved, so the file holds the data instead.
            DataSet images = data(UNSEEN, 4);
            Report vgg = GoldenDataSets.report(images).withAll(apply(new VGG16ImagePreProcessor(), data(UNSEEN, 4)));
            fixtures.add("vgg16-" + type.toLowerCase() + ".data", "dataset", vgg, images::save);
            // #end
        }
        Samples.use("FLOAT");
        NormalizerStandardize plain = new NormalizerStandardize();
        plain.fit(data(FITTED, 2));
        // #if ..0.7.2
        fixtures.add("standardize.ser", "java", statistics(plain), file -> ArrayFormats.serialize(plain, file));
        NormalizerMinMaxScaler range = new NormalizerMinMaxScaler(-0.3, 1.1);
        range.fitLabel(true);
        range.fit(data(FITTED, 2));
        fixtures.add("min-max.ser", "java", statistics(range), file -> ArrayFormats.serialize(range, file));
        ImagePreProcessingScaler image = new ImagePreProcessingScaler(-1, 1, 4);
        fixtures.add("image.ser", "java", apply(image, data(UNSEEN, 4)).with("tensors", new Report()), file -> ArrayFormats.serialize(image, file));
        // #end
        File mean = fixtures.add("separate-mean.nd4j", "nd4j", new Report().tensor("array", plain.getMean()), file -> {});
        fixtures.add("separate-std.nd4j", "nd4j", new Report().tensor("array", plain.getStd()), file -> plain.save(mean, file));
    }

    private static void writeMulti(Fixtures fixtures, String suffix) throws Exception {
        MultiNormalizerStandardize standardize = new MultiNormalizerStandardize();
        standardize.fitLabel(true);
        standardize.fit(multi(FITTED));
        add(fixtures, "multi-standardize" + suffix, standardize);
        MultiNormalizerMinMaxScaler range = new MultiNormalizerMinMaxScaler(-0.3, 1.1);
        range.fit(multi(FITTED));
        add(fixtures, "multi-min-max" + suffix, range);
        // #if 0.8.0..
        MultiNormalizerHybrid global = new MultiNormalizerHybrid().standardizeAllInputs().minMaxScaleInput(2, -0.3, 1.1).minMaxScaleAllOutputs();
        global.fit(multi(FITTED));
        add(fixtures, "hybrid" + suffix, global);
        // Statistics for inputs 1 and 4 are written in hash order: 4 first.
        MultiNormalizerHybrid sparse = new MultiNormalizerHybrid().standardizeInput(1).minMaxScaleInput(4, 2, 3);
        sparse.fit(multi(FITTED));
        add(fixtures, "hybrid-sparse" + suffix, sparse);
        // #end
    }

    /** Column 1 of the features is constant in the data that is fitted, and only there. */
    private static DataSet data(long seed, int rank) {
        Random random = new Random(seed);
        int[] shape = java.util.Arrays.copyOf(new int[] {rank == 2 ? 5 : 2, 3, 3, 2}, rank);
        int step = Samples.size(shape) / shape[0] / 3;
        double[] values = random.doubles(Samples.size(shape), -20, 90).toArray();
        for (int i = 0; seed == FITTED && i < values.length; i++) if (i / step % 3 == 1) values[i] = 2;
        INDArray features = Samples.of(values, 'c', shape);
        shape[1] = 2;
        INDArray labels = Samples.random(random, shape);
        if (rank != 3) return new DataSet(features, labels);
        return new DataSet(features, labels, Samples.of(new double[] {1, 1, 1, 1, 1, 0}, 'c', 2, 3), Samples.of(new double[] {0, 1, 1, 1, 1, 0}, 'c', 2, 3));
    }

    private static MultiDataSet multi(long seed) {
        Random random = new Random(seed);
        DataSet series = data(seed, 3);
        INDArray[] inputs = {series.getFeatures(), Samples.random(random, 2, 2), Samples.random(random, 2, 2, 2, 1), Samples.random(random, 2, 1), Samples.random(random, 2, 2)};
        INDArray[] masks = {series.getFeaturesMaskArray(), null, null, null, null};
        return new MultiDataSet(inputs, new INDArray[] {series.getLabels()}, masks, new INDArray[] {series.getLabelsMaskArray()});
    }

    /** Saves before the first use, which in 1.0.0-M2.1 changes the statistics. */
    private static void add(Fixtures fixtures, String name, DataNormalization normalizer, DataSet data) throws Exception {
        Report report = statistics(normalizer);
        fixtures.add(name, "normalizer", report, file -> {
            save(normalizer, file);
            report.withAll(apply(normalizer, data));
        });
    }

    private static void add(Fixtures fixtures, String name, MultiDataNormalization normalizer) throws Exception {
        Report report = statistics(normalizer);
        fixtures.add(name, "normalizer", report, file -> {
            save(normalizer, file);
            report.withAll(apply(normalizer, multi(UNSEEN)));
        });
    }

    static Report apply(DataNormalization normalizer, DataSet data) {
        Report report = new Report().with("data", GoldenDataSets.report(data));
        boolean hasLabels = normalizer.isFitLabel();
        normalizer.preProcess(data);
        report.with("transformed", GoldenDataSets.report(data));
        if (hasLabels) normalizer.revert(data);
        else normalizer.revertFeatures(data.getFeatures());
        return report.with("reverted", GoldenDataSets.report(data));
    }

    static Report apply(MultiDataNormalization normalizer, MultiDataSet data) {
        Report report = new Report().with("data", GoldenDataSets.report(data));
        normalizer.preProcess(data);
        report.with("transformed", GoldenDataSets.report(data));
        normalizer.revert(data);
        return report.with("reverted", GoldenDataSets.report(data));
    }

    static Report statistics(Object normalizer) {
        Report report = new Report().tensor("", null);
        if (normalizer instanceof NormalizerStandardize it) {
            report.tensor("features_mean", it.getMean()).tensor("features_std", it.getStd());
            if (it.isFitLabel()) report.tensor("labels_mean", it.getLabelMean()).tensor("labels_std", it.getLabelStd());
        } else if (normalizer instanceof NormalizerMinMaxScaler it) {
            report.tensor("features_min", it.getMin()).tensor("features_max", it.getMax());
            if (it.isFitLabel()) report.tensor("labels_min", it.getLabelMin()).tensor("labels_max", it.getLabelMax());
        } else if (normalizer instanceof MultiNormalizerStandardize it) {
            for (int i = 0; i < it.numInputs(); i++) report.tensor("features_" + i + "_mean", it.getFeatureMean(i)).tensor("features_" + i + "_std", it.getFeatureStd(i));
            for (int i = 0; it.isFitLabel() && i < it.numOutputs(); i++) report.tensor("labels_" + i + "_mean", it.getLabelMean(i)).tensor("labels_" + i + "_std", it.getLabelStd(i));
        } else if (normalizer instanceof MultiNormalizerMinMaxScaler it) {
            for (int i = 0; i < it.numInputs(); i++) report.tensor("features_" + i + "_min", it.getMin(i)).tensor("features_" + i + "_max", it.getMax(i));
            for (int i = 0; it.isFitLabel() && i < it.numOutputs(); i++) report.tensor("labels_" + i + "_min", it.getLabelMin(i)).tensor("labels_" + i + "_max", it.getLabelMax(i));
        }
        // #if 0.8.0..
        if (normalizer instanceof MultiNormalizerHybrid it) {
            new java.util.TreeMap<>(it.getInputStats()).forEach((i, statistics) -> add(report, "features_" + i, statistics));
            new java.util.TreeMap<>(it.getOutputStats()).forEach((i, statistics) -> add(report, "labels_" + i, statistics));
        }
        // #end
        return report;
    }

    // #if 0.8.0..
    private static void add(Report report, String name, Object statistics) {
        if (statistics instanceof org.nd4j.linalg.dataset.api.preprocessor.stats.DistributionStats it) {
            report.tensor(name + "_mean", it.getMean()).tensor(name + "_std", it.getStd());
        } else if (statistics instanceof org.nd4j.linalg.dataset.api.preprocessor.stats.MinMaxStats it) {
            report.tensor(name + "_min", it.getLower()).tensor(name + "_max", it.getUpper());
        }
    }
    // #end

    private static void save(Object normalizer, File file) throws Exception {
        // #if 0.8.0..
        NormalizerSerializer.getDefault().write((Normalizer<?>) normalizer, file);
        // #else
        if (normalizer instanceof NormalizerStandardize it) NormalizerStandardizeSerializer.write(it, file);
        if (normalizer instanceof NormalizerMinMaxScaler it) NormalizerMinMaxScalerSerializer.write(it, file);
        if (normalizer instanceof MultiNormalizerStandardize it) MultiNormalizerStandardizeSerializer.write(it, file);
        if (normalizer instanceof MultiNormalizerMinMaxScaler it) MultiNormalizerMinMaxScalerSerializer.write(it, file);
        // #end
    }
}
// #end
