import java.io.File;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
// #if 0.7.2..
import org.nd4j.linalg.dataset.MultiDataSet;
// #end
// #if 0.9.1..
import org.nd4j.linalg.dataset.api.preprocessor.*;
import org.nd4j.linalg.dataset.api.preprocessor.serializer.NormalizerSerializer;
// #end

/** Loads files that nd wrote, and reports what DL4J sees in them. */
final class Judge {
    /** A question may end in {@code :TYPE}, the process-wide type that older releases load floats as. */
    static Report answer(String question, File[] files) throws Exception {
        String[] parts = question.split(":");
        Samples.use(parts.length > 1 ? parts[1] : "FLOAT");
        switch (parts[0]) {
            case "dataset":
                return GoldenDataSets.report(dataSet(files[0]));
            // #if 0.7.2..
            case "multi-dataset":
                return GoldenDataSets.report(multiDataSet(files[0]));
            // #end
            // #if 0.9.1..
            case "normalizer":
                return normalize(NormalizerSerializer.getDefault().restore(files[0]), files[1]);
            case "model-normalizer":
                return normalize(org.deeplearning4j.util.ModelSerializer.restoreNormalizerFromFile(files[0]), files[1]);
            case "word-vectors", "fit-vectors", "paragraph-vectors", "sequence-vectors", "sequence-text":
                return Vectors.answer(parts[0], files[0]);
            case "load":
            case "output":
            case "model":
            case "step":
            case "train":
            case "checkpoint":
                return Networks.answer(parts[0], files);
            // #end
            default:
                INDArray array = ArrayFormats.read(parts[0], files[0]);
                // #if 0.9.1..
                if (array.isCompressed()) array = Nd4j.getCompressor().decompress(array);
                // #end
                return new Report().tensor("array", array);
        }
    }

    static DataSet dataSet(File file) {
        DataSet data = new DataSet();
        data.load(file);
        return data;
    }

    // #if 0.7.2..
    static MultiDataSet multiDataSet(File file) throws Exception {
        // DL4J knows the placeholder for a missing mask only on a thread that has saved one.
        INDArray[] one = {Nd4j.ones(1, 1)};
        new MultiDataSet(one, one, new INDArray[1], null).save(new java.io.ByteArrayOutputStream());
        MultiDataSet data = new MultiDataSet();
        data.load(file);
        return data;
    }
    // #end

    // #if 0.9.1..
    private static Report normalize(Normalizer<?> normalizer, File data) throws Exception {
        return GoldenNormalizers.statistics(normalizer).withAll(normalizer instanceof DataNormalization single
                ? GoldenNormalizers.apply(single, dataSet(data))
                : GoldenNormalizers.apply((MultiDataNormalization) normalizer, multiDataSet(data)));
    }
    // #end
}
