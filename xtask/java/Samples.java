import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Arrays to put into fixtures, made alike on every release. */
final class Samples {
    // #if beta4..
    static final List<String> TYPES = List.of("FLOAT", "DOUBLE", "HALF", "BFLOAT16", "LONG", "INT", "SHORT", "BYTE",
            "UBYTE", "UINT16", "UINT32", "UINT64", "BOOL");
    // #else
    static final List<String> TYPES = List.of("FLOAT", "DOUBLE");
    // #end

    private static String type = "FLOAT";

    /** Sets the type of the arrays made from now on. Older releases have only a process-wide one. */
    static void use(String name) {
        type = name;
        // #if beta4..
        var floats = org.nd4j.linalg.api.buffer.DataType.valueOf(name.equals("DOUBLE") ? name : "FLOAT");
        Nd4j.setDefaultDataTypes(floats, floats);
        // #end
        // #if 0.4-rc3.9..beta3
        org.nd4j.linalg.api.buffer.util.DataTypeUtil.setDTypeForContext(org.nd4j.linalg.api.buffer.DataBuffer.Type.valueOf(name));
        // #end
        // #if ..0.4-rc3.10
        Nd4j.dtype = org.nd4j.linalg.api.buffer.DataBuffer.Type.valueOf(name);
        Nd4j.factory().setDType(Nd4j.dtype);
        // #end
    }

    /** The values fill the buffer as they come, so {@code order} decides where each ends up. */
    static INDArray of(double[] values, char order, int... shape) {
        // #if beta4..
        return laidOut(Nd4j.createFromArray(values), order, shape);
        // #else
        return Nd4j.create(Nd4j.createBuffer(values), shape, Nd4j.getStrides(shape, order), 0, order);
        // #end
    }

    /** 1, 2, 3 and so on; for booleans, every third is true. */
    static INDArray counting(char order, int... shape) {
        double[] values = new double[size(shape)];
        Arrays.setAll(values, i -> type.equals("BOOL") ? (i % 3 == 0 ? 1 : 0) : i + 1);
        return of(values, order, shape);
    }

    /** Multiples of 1/64 from -1 to 1, which are exact in every float type and short in print. */
    static INDArray random(Random random, int... shape) {
        return of(random.ints(size(shape), -64, 65).mapToDouble(i -> i / 64.0).toArray(), 'c', shape);
    }

    static INDArray mask(Random random, int... shape) {
        return of(random.ints(size(shape), 0, 3).mapToDouble(i -> Math.min(i, 1)).toArray(), 'c', shape);
    }

    /** The values of the type that most often go wrong. */
    static INDArray extremes() {
        // #if beta4..
        var exact = org.nd4j.linalg.api.buffer.DataType.valueOf(type);
        if (type.equals("BOOL")) return counting('c', 2, 3);
        if (!exact.isFPType()) {
            int bits = 8 * exact.width();
            long top = type.startsWith("U") ? -1L >>> 64 - bits : -1L >>> 65 - bits;
            long bottom = type.startsWith("U") ? 0 : -top - 1;
            return laidOut(Nd4j.createFromArray(bottom, bottom + 1, 1, 100, top - 1, top), 'c', 2, 3);
        }
        // #end
        double[] range = switch (type) {
            case "DOUBLE" -> new double[] {Double.MIN_VALUE, Double.MAX_VALUE};
            case "HALF" -> new double[] {0x1p-24, 65504};
            case "BFLOAT16" -> new double[] {0x1p-133, 0x1.fep127};
            default -> new double[] {Float.MIN_VALUE, Float.MAX_VALUE};
        };
        double inf = Double.POSITIVE_INFINITY;
        return of(new double[] {Double.NaN, -0.0, inf, -inf, range[0], -range[1], 0.1, 1234.5}, 'c', 2, 4);
    }

    static int size(int... shape) {
        return Arrays.stream(shape).reduce(1, (a, b) -> a * b);
    }

    // #if beta4..
    static INDArray empty(long... shape) {
        return Nd4j.create(org.nd4j.linalg.api.buffer.DataType.valueOf(type), shape);
    }

    private static INDArray laidOut(INDArray flat, char order, int... shape) {
        var exact = org.nd4j.linalg.api.buffer.DataType.valueOf(type);
        long[] sides = Arrays.stream(shape).asLongStream().toArray();
        if (sides.length == 0) return Nd4j.scalar(exact, flat.getDouble(0));
        return Nd4j.create(exact, sides, order).assign(flat.castTo(exact).reshape(order, sides));
    }
    // #end
}
