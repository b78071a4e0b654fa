import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What DL4J says about something, as a JSON object. Values are asked for element by element. */
final class Report {
    private static final Map<String, String> TYPE_NAMES = Map.of(
            "DOUBLE", "float64", "FLOAT", "float32", "HALF", "float16", "LONG", "int64",
            "INT", "int32", "SHORT", "int16", "BYTE", "int8", "UBYTE", "uint8");

    private final Map<String, Object> fields = new LinkedHashMap<>();

    Report with(String key, Object value) {
        fields.put(key, value);
        return this;
    }

    Report withAll(Report other) {
        fields.putAll(other.fields);
        return this;
    }

    /** Adds an array to the {@code tensors}, unless it is null. */
    Report tensor(String name, INDArray array) {
        Report tensors = (Report) fields.computeIfAbsent("tensors", key -> new Report());
        if (array != null) tensors.with(name, array(array));
        return this;
    }

    /** Adds arrays as {@code name_0}, {@code name_1} and so on. */
    Report tensors(String name, INDArray[] arrays) {
        for (int i = 0; arrays != null && i < arrays.length; i++) tensor(name + "_" + i, arrays[i]);
        return this;
    }

    static String typeName(INDArray array) {
        // #if beta4..
        String name = array.dataType().name();
        // #else
        String name = array.data().dataType().name();
        // #end
        return TYPE_NAMES.getOrDefault(name, name.toLowerCase());
    }

    private static Report array(INDArray array) {
        String type = typeName(array);
        List<Object> shape = new ArrayList<>();
        for (long side : array.shape()) shape.add(side);
        List<Object> values = new ArrayList<>();
        int[] index = new int[Math.max(1, shape.size())];
        for (long i = 0; i < array.length(); i++) {
            values.add(element(array, type, index));
            for (int axis = shape.size() - 1; axis >= 0 && ++index[axis] == array.size(axis); axis--) index[axis] = 0;
        }
        return new Report().with("dtype", type).with("shape", shape).with("values", values);
    }

    private static Object element(INDArray array, String type, int[] index) {
        // #if beta4..
        if (type.contains("int")) {
            long value = array.getLong(java.util.Arrays.stream(index).asLongStream().toArray());
            return type.equals("uint64") ? new java.math.BigInteger(Long.toUnsignedString(value)) : (Object) value;
        }
        // #end
        double value = array.getDouble(index);
        if (!Double.isFinite(value)) return Double.toString(value);
        return type.equals("float64") ? (Object) value : (Object) (float) value;
    }

    static String json(Object value) {
        if (value instanceof Report report) {
            // One line for each array keeps changes to a fixture readable.
            String gap = report.fields.containsKey("values") ? "" : "\n";
            return report.fields.entrySet().stream()
                    .map(field -> json(field.getKey()) + ":" + json(field.getValue()))
                    .collect(Collectors.joining("," + gap, "{" + gap, "}"));
        }
        if (value instanceof List<?> list) return list.stream().map(Report::json).collect(Collectors.joining(",", "[", "]"));
        if (!(value instanceof String text)) return String.valueOf(value);
        return text.chars()
                .mapToObj(c -> c < 32 || c > 126 || c == '"' || c == '\\' ? String.format("\\u%04x", c) : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
