// #if beta7..
import java.util.*;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.nd4j.autodiff.samediff.*;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** A SameDiff graph in the making, with a value for each of its placeholders. */
final class Sketch {
    /** Named ways to add some ops to a graph. Each gives the variables that are to be compared. */
    static final class Cases extends LinkedHashMap<String, Function<Sketch, SDVariable[]>> {
        void add(String name, Function<Sketch, SDVariable> one) {
            addAll(name, sketch -> new SDVariable[] {one.apply(sketch)});
        }

        void addAll(String name, Function<Sketch, SDVariable[]> several) {
            if (put(name, several) != null) throw new IllegalArgumentException("two cases are called " + name);
        }
    }

    final SameDiff sd = SameDiff.create();
    final Map<String, INDArray> inputs = new LinkedHashMap<>();
    private final Random weights = new Random(1);

    /** A placeholder from -3 to 3. Asking twice for one shape gives the same one. */
    SDVariable x(int... shape) {
        return input("x", shape, 1, random -> Samples.random(random, shape).mul(3));
    }

    /** Another, from -1 to 1. */
    SDVariable y(int... shape) {
        return input("y", shape, 1, random -> Samples.random(random, shape));
    }

    /** One that leaves all its sides open. */
    SDVariable open(int... shape) {
        return input("open", shape, shape.length, random -> Samples.random(random, shape));
    }

    SDVariable positive(int... shape) {
        return input("positive", shape, 1, random -> Samples.random(random, shape).add(1.5));
    }

    /** Halves from -3 to 3, among which there are ties. */
    SDVariable halves(int... shape) {
        return input("halves", shape, 1, random -> whole(random, -6, 7, shape).div(2));
    }

    SDVariable integers(DataType type, int least, int bound, int... shape) {
        String role = type.name().toLowerCase() + "_from_" + least + "_below_" + bound;
        return input(role.replace("-", "minus"), shape, 1, random -> whole(random, least, bound, shape).castTo(type));
    }

    /** Zeros and ones. */
    SDVariable mask(int... shape) {
        return input("mask", shape, 1, random -> Samples.mask(random, shape));
    }

    SDVariable flags(int... shape) {
        return input("flags", shape, 1, random -> whole(random, 0, 2, shape).castTo(DataType.BOOL));
    }

    /** A new trainable variable. */
    SDVariable w(int... shape) {
        return sd.var(Samples.random(weights, shape));
    }

    SDVariable ints(int... values) {
        return sd.constant(Nd4j.createFromArray(values));
    }

    SDVariable ints(int[][] rows) {
        return sd.constant(Nd4j.createFromArray(rows));
    }

    /** Adds an op as an import does, with no arguments yet. */
    DynamicCustomOp bare(DynamicCustomOp op, SDVariable... operands) {
        op.setSameDiff(sd);
        op.setOwnName(sd.getOpName(op.opName()));
        sd.putOpForId(op.getOwnName(), op);
        sd.addArgsFor(operands, op);
        return op;
    }

    private static INDArray whole(Random random, int least, int bound, int... shape) {
        return Samples.of(random.ints(Samples.size(shape), least, bound).asDoubleStream().toArray(), 'c', shape);
    }

    private SDVariable input(String role, int[] shape, int openSides, Function<Random, INDArray> values) {
        String name = role + "_" + Arrays.stream(shape).mapToObj(Integer::toString).collect(Collectors.joining("x"));
        if (inputs.containsKey(name)) return sd.getVariable(name);

        INDArray value = values.apply(new Random(name.hashCode()));
        long[] declared = value.shape().clone();
        Arrays.fill(declared, 0, Math.min(openSides, declared.length), -1);
        inputs.put(name, value);
        return sd.placeHolder(name, value.dataType(), declared);
    }
}
// #end
