// #if beta7..
import java.io.File;
import java.util.*;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.layers.RecurrentLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** What a saved model gives with masks, at its inner layers, and step by step. Each call loads it anew, as layers keep old masks. */
final class Calls {
    enum Padding { END, START, SCATTERED }

    /** The first example is whole, and each keeps its first or its last step. */
    static INDArray mask(Random random, Padding padding, int... shape) {
        INDArray mask = Nd4j.ones(shape);
        for (int example = 1; example < shape[0]; example++) {
            for (int axis = 1; axis < shape.length; axis++) {
                int length = 1 + random.nextInt(Math.max(1, shape[axis] - 1));
                for (int step = 0; step < shape[axis]; step++) {
                    boolean isKept = switch (padding) {
                        case END -> step < length;
                        case START -> step >= shape[axis] - length;
                        case SCATTERED -> step == 0 || random.nextBoolean();
                    };
                    if (!isKept) part(part(mask, 0, example, example + 1), axis, step, step + 1).assign(0);
                }
            }
        }
        // A mask without steps hides whole examples.
        if (mask.length() == shape[0] && shape[0] > 1) mask.putScalar(1, 0);
        return mask;
    }

    static INDArray[] output(Model model, INDArray[] inputs, INDArray[] featuresMasks, INDArray[] labelsMasks) {
        if (model instanceof ComputationGraph graph) return graph.output(false, copies(inputs), copies(featuresMasks), copies(labelsMasks));
        INDArray labelsMask = labelsMasks == null ? null : labelsMasks[0].dup();
        return new INDArray[] {((MultiLayerNetwork) model).output(inputs[0].dup(), false, copies(featuresMasks)[0], labelsMask)};
    }

    static Report masked(File file, INDArray[] inputs, INDArray[] featuresMasks, INDArray[] labelsMasks) throws Exception {
        return report(inputs, featuresMasks, labelsMasks, output(Networks.load(file), inputs, featuresMasks, labelsMasks));
    }

    static Report report(INDArray[] inputs, INDArray[] featuresMasks, INDArray[] labelsMasks, INDArray[] outputs) {
        Report given = new Report().tensors("features", inputs).tensors("features_mask", featuresMasks).tensors("labels_mask", labelsMasks);
        return new Report().with("given", given).with("computed", new Report().tensors("output", outputs));
    }

    /** Every layer and vertex, the last first. */
    static Report layers(File file, INDArray[] inputs, INDArray[] featuresMasks) throws Exception {
        List<String> names = new ArrayList<>();
        List<INDArray> activations = new ArrayList<>();
        if (Networks.load(file) instanceof ComputationGraph graph) {
            graph.setLayerMaskArrays(copies(featuresMasks), null);
            Map<String, INDArray> all = graph.feedForward(copies(inputs), false);
            // The composer's copies are there to be written over.
            graph.getConfiguration().getVertices().keySet().stream().filter(name -> !name.startsWith("copy")).forEach(names::add);
            names.forEach(name -> activations.add(all.get(name)));
        } else {
            // In one call, an activation layer would write over the result before it.
            int count = ((MultiLayerNetwork) Networks.load(file)).getnLayers();
            for (int index = 0; index < count; index++) {
                MultiLayerNetwork chain = (MultiLayerNetwork) Networks.load(file);
                chain.setLayerMaskArrays(copies(featuresMasks)[0], null);
                names.add(Integer.toString(index));
                activations.add(chain.feedForwardToLayer(index, inputs[0].dup(), false).get(index + 1));
            }
        }
        Collections.reverse(names);
        Collections.reverse(activations);
        return report(inputs, featuresMasks, null, activations.toArray(INDArray[]::new)).with("layers", names);
    }

    /** Gives {@code rnnTimeStep} two steps, then one, and then the rest. The single step may go without its axis. */
    static List<Report> steps(File file, INDArray[] inputs, int[] timeAxes, boolean dropsAxis) throws Exception {
        Model model = Networks.load(file);
        // Of several steps of indices, a chain gives only the first.
        int[] bounds = inputs[0].rank() == 2 ? new int[] {0, 1, 2, 3} : new int[] {0, 2, 3, Integer.MAX_VALUE};
        List<Report> calls = new ArrayList<>();
        for (int call = 0; call < 3; call++) {
            INDArray[] steps = inputs.clone();
            for (int input = 0; input < inputs.length; input++) {
                int axis = timeAxes[input];
                steps[input] = part(inputs[input], axis, bounds[call], Math.min(bounds[call + 1], inputs[input].size(axis))).dup('c');
                if (dropsAxis && call == 1) steps[input] = steps[input].reshape(steps[input].size(0), steps[input].size(1));
            }
            INDArray[] outputs = step(model, steps);
            Report computed = new Report().with("outputs", new Report().tensors("output", outputs)).with("state", state(model));
            calls.add(new Report().with("given", new Report().tensors("features", steps)).with("computed", computed));
        }
        return calls;
    }

    static boolean feedsForwardAsItOutputs(File file, INDArray[] inputs, INDArray[] masks) throws Exception {
        INDArray[] outputs = output(Networks.load(file), inputs, masks, null);
        if (Networks.load(file) instanceof ComputationGraph graph) {
            graph.setLayerMaskArrays(copies(masks), null);
            Map<String, INDArray> all = graph.feedForward(copies(inputs), false);
            return Arrays.equals(outputs, graph.getConfiguration().getNetworkOutputs().stream().map(all::get).toArray());
        }
        List<INDArray> all = ((MultiLayerNetwork) Networks.load(file)).feedForward(inputs[0].dup(), masks[0].dup(), null);
        return outputs[0].equals(all.get(all.size() - 1));
    }

    /** Whether the network has a state, {@code rnnTimeStep} finds all of it, and gives for a whole sequence what {@code output} does. */
    static boolean stepsAsItOutputs(File file, INDArray[] inputs) throws Exception {
        Model model = Networks.load(file);
        Collection<Layer> layers = layersByName(model).values();
        long found = layers.stream().filter(layer -> unwrapped(layer) instanceof RecurrentLayer).count();
        long all = layers.stream().filter(layer -> layer.conf().toJson().matches("(?s).*(LSTM|SimpleRnn)\".*")).count();
        // A kernel that is longer than the steps of one call crashes the JVM.
        boolean hasKernel = layers.stream().anyMatch(layer -> layer.conf().toJson().contains("kernelSize"));
        return found > 0 && found == all && !hasKernel && Arrays.equals(step(model, inputs), Networks.output(Networks.load(file), inputs));
    }

    private static INDArray[] step(Model model, INDArray[] inputs) {
        if (model instanceof ComputationGraph graph) return graph.rnnTimeStep(copies(inputs));
        return new INDArray[] {((MultiLayerNetwork) model).rnnTimeStep(inputs[0].dup())};
    }

    private static Report state(Model model) {
        Report state = new Report().tensor("", null);
        layersByName(model).forEach((name, layer) -> {
            if (!(unwrapped(layer) instanceof RecurrentLayer recurrent)) return;
            Map<String, INDArray> arrays = recurrent.rnnGetPreviousState();
            state.tensor(name + "_h", arrays.get("prevAct")).tensor(name + "_c", arrays.get("prevMem"));
        });
        return state;
    }

    static Map<String, Layer> layersByName(Model model) {
        Map<String, Layer> layers = new LinkedHashMap<>();
        if (model instanceof ComputationGraph graph) {
            for (var vertex : graph.getVertices()) if (vertex.hasLayer()) layers.put(vertex.getVertexName(), vertex.getLayer());
        } else {
            for (Layer layer : ((MultiLayerNetwork) model).getLayers()) layers.put(Integer.toString(layers.size()), layer);
        }
        return layers;
    }

    /** {@code rnnTimeStep} looks through one wrapper. */
    private static Layer unwrapped(Layer layer) {
        return layer instanceof BaseWrapperLayer wrapper ? wrapper.getUnderlying() : layer;
    }

    private static INDArray part(INDArray array, int axis, long start, long end) {
        INDArrayIndex[] indices = new INDArrayIndex[array.rank()];
        Arrays.setAll(indices, other -> other == axis ? NDArrayIndex.interval(start, end) : NDArrayIndex.all());
        return array.get(indices);
    }

    private static INDArray[] copies(INDArray[] arrays) {
        return arrays == null ? null : Arrays.stream(arrays).map(array -> array == null ? null : array.dup()).toArray(INDArray[]::new);
    }
}
// #end
