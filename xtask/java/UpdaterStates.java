// #if 0.7.2..
import java.lang.reflect.Field;
import java.util.*;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Asks DL4J's own updater objects for the state of each parameter. */
final class UpdaterStates {
    /** The updaters' fields in the order of their state, and nd's name for each. */
    private static final String[][] PARTS = {{"m", "m"}, {"v", "v"}, {"u", "u"}, {"s", "s"}, {"vHat", "vHat"},
            {"historicalGradient", "grad"}, {"lastGradient", "g"}, {"msg", "msg"}, {"msdx", "msdx"}};

    private static Object field(Object owner, String name) throws Exception {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                field.setAccessible(true);
                if (field.getName().equals(name)) return field.get(owner);
            }
        }
        return null;
    }

    static Report of(Model model) throws Exception {
        Object updater = model instanceof ComputationGraph graph ? graph.getUpdater() : ((MultiLayerNetwork) model).getUpdater();
        Report report = new Report().tensor("", null);
        // #if 0.9.0..
        // Numbering the flat vector shows where in it each element of each parameter lies.
        // The numbers are exact even as 16-bit floats, since the networks are small.
        INDArray saved = model.params().dup();
        for (int i = 0; i < saved.length(); i++) model.params().putScalar(i, i);
        Map<String, INDArray> positions = new LinkedHashMap<>();
        model.paramTable().forEach((name, values) -> positions.put(name, values.dup('c')));
        model.params().assign(saved);
        var blocks = ((org.deeplearning4j.nn.updater.BaseMultiLayerUpdater<?>) updater).getUpdaterBlocks();
        for (var parameter : positions.entrySet()) {
            for (String[] part : PARTS) {
                INDArray values = parameter.getValue().dup('c');
                boolean hasState = false;
                for (int i = 0; i < values.length(); i++) {
                    int position = values.data().getInt(i);
                    var block = blocks.stream().filter(candidate -> position < candidate.getParamOffsetEnd()).findFirst().get();
                    INDArray state = (INDArray) field(block.getGradientUpdater(), part[0]);
                    values.data().put(i, state == null ? 0 : state.getDouble(position - block.getParamOffsetStart()));
                    hasState |= state != null;
                }
                if (hasState) report.tensor(parameter.getKey() + "/" + part[1], values);
            }
        }
        // #else
        Object[] layers = (Object[]) field(updater, "layerUpdaters");
        Map<?, ?> numbers = (Map<?, ?>) field(updater, "layerUpdatersMap");
        for (String name : model.paramTable().keySet()) {
            String layer = name.substring(0, name.lastIndexOf('_'));
            Object layerUpdater = layers[numbers == null ? Integer.parseInt(layer) : (Integer) numbers.get(layer)];
            Object variable = ((Map<?, ?>) field(layerUpdater, "updaterForVariable")).get(name.substring(layer.length() + 1));
            for (String[] part : PARTS) {
                if (field(variable, part[0]) instanceof INDArray state) report.tensor(name + "/" + part[1], state);
            }
        }
        // #end
        return report;
    }
}
// #end
