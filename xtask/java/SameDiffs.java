// #if beta3..
import java.util.*;
import org.nd4j.autodiff.samediff.*;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.*;
// #if beta7..
import org.nd4j.linalg.api.buffer.DataType;
// #end

/** Fixtures of SameDiff graphs. The reports hold the values before saving, since DL4J misreads some types. */
final class SameDiffs {
    // #if ..beta3
    static void writeOldLayout(Fixtures fixtures) throws Exception {
        SameDiff graph = SameDiff.create();
        graph.var("w", Samples.counting('c', 2, 2));
        fixtures.add("old-layout.fb", "samediff", new Report().with("refused", true), graph::asFlatFile);
    }
    // #else
    private static final DataType[] TYPES = {DataType.BOOL, DataType.BYTE, DataType.SHORT, DataType.INT, DataType.LONG, DataType.UBYTE,
        DataType.UINT16, DataType.UINT32, DataType.UINT64, DataType.HALF, DataType.BFLOAT16, DataType.FLOAT, DataType.DOUBLE};

    static void write(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        for (DataType type : TYPES) add(fixtures, Report.typeName(Nd4j.zeros(type, 1)), layouts(type), new Report());
        addStrings(fixtures);
        for (IUpdater updater : List.of(new Sgd(), new Adam(), new AMSGrad(), new AdaDelta())) addTrained(fixtures, updater);
        // #if M2.1..
        SameDiff graph = SameDiff.create();
        INDArray[] items = {Samples.counting('c', 2), Samples.counting('c', 2, 2)};
        graph.createSequence("list", items);
        add(fixtures, "sequence", graph, new Report().with("items", new Report().tensor("list/0", items[0]).tensor("list/1", items[1])));
        // #end
    }

    private static SameDiff layouts(DataType type) {
        SameDiff graph = SameDiff.create();
        INDArray cube = Samples.counting('c', 2, 3, 4);
        if (type == DataType.BOOL) cube = cube.fmod(3);
        else if (type.isFPType()) cube = cube.div(-8);
        else if (type.width() > 1) cube = cube.mul(259);
        cube = cube.castTo(type);
        graph.constant("rows", cube.dup('c'));
        graph.constant("columns", cube.dup('f'));
        graph.constant("permuted", cube.dup('c').permute(1, 2, 0));
        graph.constant("view", cube.dup('c').tensorAlongDimension(1, 0, 2));
        graph.constant("vector", cube.dup('c').reshape(24));
        graph.constant("scalar", Nd4j.scalar(3.0).castTo(type));
        graph.constant("empty", Nd4j.create(type, 2, 0));
        if (type.isFPType()) graph.var("trainable", cube.dup('f'));
        return graph;
    }

    private static void addStrings(Fixtures fixtures) throws Exception {
        SameDiff graph = SameDiff.create();
        graph.constant("words", Nd4j.create("cat", "", "two dogs"));
        graph.constant("gr\u00f6\u00dfe", Samples.counting('c', 2));
        add(fixtures, "strings", graph, new Report().with("words", List.of("cat", "", "two dogs")));
    }

    private static void addTrained(Fixtures fixtures, IUpdater updater) throws Exception {
        Random random = new Random(1);
        SameDiff graph = SameDiff.create();
        SDVariable in = graph.placeHolder("in", DataType.FLOAT, -1, 3), label = graph.placeHolder("label", DataType.FLOAT, -1, 2);
        SDVariable out = in.mmul(graph.var("w", Samples.random(random, 3, 2))).add("out", graph.var("b", Samples.random(random, 2)));
        graph.loss.meanSquaredError("loss", label, out, null);
        graph.setTrainingConfig(TrainingConfig.builder().updater(updater).dataSetFeatureMapping("in").dataSetLabelMapping("label").build());
        for (int step = 0; step < 3; step++) graph.fit(new DataSet(Samples.random(random, 4, 3), Samples.random(random, 4, 2)));
        Report state = new Report().tensor("", null);
        for (var variable : new TreeMap<>(graph.getUpdaterMap()).entrySet()) {
            Map<String, INDArray> parts = variable.getValue().getState();
            if (parts == null) continue;
            new TreeMap<>(parts).forEach((key, values) -> state.tensor(variable.getKey() + "/" + key, values));
        }
        add(fixtures, updater.getClass().getSimpleName().toLowerCase(), graph, new Report().with("trained", true).with("updater", state));
    }

    private static void add(Fixtures fixtures, String name, SameDiff graph, Report report) throws Exception {
        report.tensor("", null);
        for (SDVariable variable : graph.variables()) {
            boolean isStored = variable.getVariableType() == VariableType.VARIABLE || variable.isConstant();
            if (isStored && variable.dataType() != DataType.UTF8) report.tensor(variable.name(), variable.getArr());
        }
        report.with("operations", Arrays.stream(graph.ops()).map(op -> op.opName()).toList());
        fixtures.add(name + ".fb", "samediff", report, file -> graph.save(file, true));
    }
    // #end
}
// #end
