import java.io.File;
import java.io.Serializable;
import java.util.*;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MiniBatchFileDataSetIterator;
// #if 0.7.2..
import org.nd4j.linalg.dataset.MultiDataSet;
// #end

/** Fixtures of data sets, and of folders of batches. */
final class GoldenDataSets {
    static void write(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        Random random = new Random(1);
        DataSet table = new DataSet(Samples.random(random, 4, 3), Samples.random(random, 4, 2));
        add(fixtures, "table", table);
        writePairs(fixtures, new DataSet(Samples.random(random, 6, 3), Samples.random(random, 6, 2)));
        // #if 0.7.2..
        INDArray features = Samples.random(random, 2, 3, 4);
        INDArray labels = Samples.random(random, 2, 2, 4).dup('f');
        add(fixtures, "masked", new DataSet(features, labels, Samples.mask(random, 2, 4), Samples.mask(random, 2, 4)));
        add(fixtures, "autoencoder", new DataSet(features, features));
        fixtures.add("unlabelled.bin", "dataset", report(new DataSet(features, null)), new DataSet(features, null)::save);
        fixtures.add("empty.bin", "dataset", report(new DataSet()), new DataSet()::save);

        INDArray[] inputs = {features, Samples.random(random, 2, 5)};
        INDArray[] outputs = {labels};
        MultiDataSet plain = new MultiDataSet(inputs, outputs);
        fixtures.add("multi.bin", "multi-dataset", report(plain), plain::save);
        INDArray[] inputMasks = {Samples.mask(random, 2, 4), null};
        MultiDataSet gaps = new MultiDataSet(inputs, outputs, inputMasks, new INDArray[] {Samples.mask(random, 2, 4)});
        fixtures.add("multi-gaps.bin", "multi-dataset", report(gaps), gaps::save);
        fixtures.add("multi-gaps.ser", "java", report(gaps), file -> ArrayFormats.serialize(gaps, file));
        // #end
        // #if beta2..
        List<Serializable> metadata = new ArrayList<>(List.of("a\u0000\uD83D\uDE00", 7L, new int[] {1, 2}, new HashMap<>(Map.of("line", 3))));
        table.setExampleMetaData(metadata);
        fixtures.add("metadata.bin", "dataset", report(table), table::save);
        plain.setExampleMetaData(new ArrayList<>(metadata.subList(0, 2)));
        fixtures.add("multi-metadata.bin", "multi-dataset", report(plain), plain::save);
        // #end
        // #if M2.1..
        table.setLabelNames(Arrays.asList("cat", "ch\u00e8vre"));
        fixtures.add("metadata-and-names.bin", "dataset", report(table), table::save);
        DataSet named = new DataSet(table.getFeatures(), table.getLabels());
        named.setLabelNames(new ArrayList<>(table.getLabelNamesList()));
        add(fixtures, "names", named);
        // #end
    }

    private static void add(Fixtures fixtures, String name, DataSet data) throws Exception {
        fixtures.add(name + ".bin", "dataset", report(data), data::save);
        fixtures.add(name + ".ser", "java", report(data), file -> ArrayFormats.serialize(data, file));
    }

    /** The batches' random ids are replaced by ones that sort as the batches came. */
    private static void writePairs(Fixtures fixtures, DataSet data) throws Exception {
        Report report = new Report();
        fixtures.add("pairs", "nd4j", report, folder -> {
            File scratch = java.nio.file.Files.createTempDirectory(folder.getParentFile().toPath(), "pairs").toFile();
            var batches = new MiniBatchFileDataSetIterator(data, 3, false, scratch);
            // Not always the data: 0.4-rc3.8 loses the position of each batch within it.
            report.withAll(report(DataSet.merge(List.of(batches.next(), batches.next()))));
            var paths = MiniBatchFileDataSetIterator.class.getDeclaredField("paths");
            paths.setAccessible(true);
            long number = 0;
            for (Object batch : (List<?>) paths.get(batches)) {
                String id = new UUID(0x4000, Long.MIN_VALUE + number++).toString();
                for (String path : (String[]) batch) {
                    File file = new File(path);
                    file.renameTo(new File(file.getParent(), id + file.getName().substring(id.length())));
                }
            }
            batches.getRootDir().renameTo(folder);
            scratch.delete();
        });
    }

    static Report report(DataSet data) {
        Report report = new Report().tensor("features", data.getFeatures()).tensor("labels", data.getLabels());
        // #if 0.7.2..
        report.tensor("features_mask", data.getFeaturesMaskArray()).tensor("labels_mask", data.getLabelsMaskArray());
        // #end
        // #if M2.1..
        report.with("label_names", data.getLabelNamesList());
        // #end
        return report;
    }

    // #if 0.7.2..
    static Report report(org.nd4j.linalg.dataset.api.MultiDataSet data) {
        return new Report().tensors("features", data.getFeatures()).tensors("labels", data.getLabels())
                .tensors("features_mask", data.getFeaturesMaskArrays()).tensors("labels_mask", data.getLabelsMaskArrays());
    }
    // #end
}
