// #if M2.1..
import java.io.*;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Fixtures of what Java's ObjectOutputStream writes around arrays and networks. */
final class ObjectStreams {
    interface Script {
        void run(ObjectOutputStream out) throws Exception;
    }

    /** Leaves its fields out, and starts with an object. */
    static final class WithoutFields implements Serializable {
        int count = 7;
        INDArray array;

        WithoutFields(INDArray array) {
            this.array = array;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeObject(array);
        }
    }

    /** Writes a version before its fields. */
    static final class Versioned implements Serializable {
        long count = 7;
        INDArray array;

        Versioned(INDArray array) {
            this.array = array;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeInt(2);
            out.defaultWriteObject();
        }
    }

    /** Writes its fields first, of which the first looks like a block of data. */
    static final class Seeded implements Serializable {
        int seed = 0x77020000;
        INDArray array;

        Seeded(INDArray array) {
            this.array = array;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
        }
    }

    /** Has only an object as its field, and writes something else. */
    static final class Counted implements Serializable {
        List<INDArray> arrays;

        Counted(INDArray... arrays) {
            this.arrays = List.of(arrays);
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeInt(arrays.size());
            for (INDArray array : arrays) out.writeObject(array);
        }
    }

    record External(INDArray array) implements Serializable {
        private Object writeReplace() {
            return new Externalizable() {
                public void writeExternal(ObjectOutput out) throws IOException {
                    out.writeUTF("external");
                    out.writeObject(array);
                }

                public void readExternal(ObjectInput in) {}
            };
        }
    }

    record Handler(INDArray array) implements InvocationHandler, Serializable {
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return null;
        }
    }

    record Holder(Object content) implements Serializable {}

    static void write(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        INDArray a = Samples.counting('c', 3);
        INDArray b = Samples.counting('c', 2, 2);
        writeCollections(fixtures, a, b);
        writeClasses(fixtures, a, b);
        writeSequences(fixtures, a, b);
        writeNetworks(fixtures);
    }

    private static void writeCollections(Fixtures fixtures, INDArray a, INDArray b) throws Exception {
        addObject(fixtures, "shared", new ArrayList<>(List.of(a, b, a)), named("0", a, "1", b, "2", a));
        Holder holder = new Holder(a);
        addObject(fixtures, "shared-holder", new Object[] {holder, null, holder}, named("0/content", a, "2/content", a));
        Object[] cycle = {a, null};
        cycle[1] = cycle;
        addObject(fixtures, "cycle", cycle, named("0", a));
        addObject(fixtures, "array-of-arrays", new INDArray[][] {{a}, {b, a}}, named("0/0", a, "1/0", b, "1/1", a));
        addObject(fixtures, "list-view", Collections.unmodifiableList(new ArrayList<>(List.of(a))), named("c/0", a));

        Map<String, INDArray> map = new TreeMap<>(Map.of("a", a, "b", b));
        List<Object> maps = new LinkedList<>(List.of(map, new HashMap<>(map), new LinkedHashMap<>(map), new Hashtable<>(map),
                new ConcurrentHashMap<>(map), new ConcurrentSkipListMap<>(map), Collections.unmodifiableMap(map),
                Collections.synchronizedMap(map)));
        Report everyMap = new Report();
        for (int i = 0; i < maps.size(); i++) everyMap.tensor(i + "/a", a).tensor(i + "/b", b);
        addObject(fixtures, "maps", maps, everyMap);
        addObject(fixtures, "nested", Map.of("x", Collections.singletonMap("y", List.of(a, b))), named("x/y/0", a, "x/y/1", b));
        addObject(fixtures, "enum-keys", new EnumMap<>(Map.of(TimeUnit.DAYS, a)), named("DAYS", a));

        Map<Object, INDArray> keys = new LinkedHashMap<>();
        keys.put(1, a);
        keys.put("1", b);
        keys.put(null, a);
        addObject(fixtures, "odd-keys", keys, named("1", a, "1#2", b, "2/value", a));
    }

    private static void writeClasses(Fixtures fixtures, INDArray a, INDArray b) throws Exception {
        Object[] custom = {new WithoutFields(a), new Seeded(b), new Versioned(a), new Counted(a, b), new WithoutFields(b)};
        addObject(fixtures, "write-methods", custom, named("0/0", a, "1/array", b, "2/array", a, "3/0", a, "3/1", b, "4/0", b));
        addObject(fixtures, "externalizable", new External(a), named("0", a));
        Object proxy = Proxy.newProxyInstance(Handler.class.getClassLoader(), new Class<?>[] {Runnable.class}, new Handler(a));
        addObject(fixtures, "proxy", proxy, named("h/array", a));
    }

    private static void writeSequences(Fixtures fixtures, INDArray a, INDArray b) throws Exception {
        add(fixtures, "int-first", named("array", a), out -> {
            out.writeInt(1);
            out.writeObject(a);
        });
        add(fixtures, "several", named("0", a, "1", b, "2", b, "6", a), out -> {
            out.writeObject(a);
            out.reset();
            out.writeObject(b);
            out.writeObject(b);
            out.write(new byte[1500]);
            out.writeObject("\u20ac".repeat(22_000));
            out.writeObject(TimeUnit.DAYS);
            out.writeObject(String.class);
            out.writeUnshared(a);
        });
        fixtures.add("appended.ser", "java", named("0", a, "1", b), file -> {
            Files.write(file.toPath(), stream(out -> out.writeObject(a)));
            Files.write(file.toPath(), stream(out -> out.writeObject(b)), java.nio.file.StandardOpenOption.APPEND);
        });
    }

    private static void writeNetworks(Fixtures fixtures) throws Exception {
        Zoo.Input rows = Zoo.Input.of(Zoo.N, 4);
        Model chain = new Zoo.Specimen("chain",
                () -> Zoo.chain(Zoo.defaults(), InputType.feedForward(4), Map.of(), ZooFlat.dense(3), ZooFlat.output(2)), rows).build();
        Model graph = new Zoo.Specimen("graph",
                () -> Zoo.graph(ZooGraphs.branching(Zoo.defaults().graphBuilder())), rows, Zoo.Input.of(Zoo.N, 2)).build();

        addObject(fixtures, "network", chain, Networks.parameters(chain));
        addObject(fixtures, "network-graph", graph, Networks.parameters(graph));
        addObject(fixtures, "network-in-a-field", new Holder(chain), Networks.parameters(chain));
        add(fixtures, "network-as-bytes", Networks.parameters(chain), out -> ModelSerializer.writeModel(chain, out, false));

        addWithObject(fixtures, "string-entry.zip", chain, "sepal,petal");
        addWithObject(fixtures, "write-method-entry.zip", chain, new WithoutFields(Samples.counting('c', 3)));
    }

    private static void addWithObject(Fixtures fixtures, String name, Model model, Object object) throws Exception {
        fixtures.add(name, "model", Networks.parameters(model), file -> {
            ModelSerializer.writeModel(model, file, false);
            ModelSerializer.addObjectToFile(file, "schema", object);
        });
    }

    private static Report named(Object... namesAndArrays) {
        Report report = new Report();
        for (int i = 0; i < namesAndArrays.length; i += 2) report.tensor((String) namesAndArrays[i], (INDArray) namesAndArrays[i + 1]);
        return report;
    }

    private static void addObject(Fixtures fixtures, String name, Object object, Report report) throws Exception {
        add(fixtures, name, report, out -> out.writeObject(object));
    }

    private static void add(Fixtures fixtures, String name, Report report, Script script) throws Exception {
        fixtures.add(name + ".ser", "java", report, file -> Files.write(file.toPath(), stream(script)));
    }

    private static byte[] stream(Script script) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ObjectOutputStream out = new ObjectOutputStream(bytes);
        script.run(out);
        out.close();
        // A network's zip lies in blocks, which cut none of these small ones' headers before the time.
        return Fixtures.withPinnedHeaders(bytes.toByteArray());
    }
}
// #end
