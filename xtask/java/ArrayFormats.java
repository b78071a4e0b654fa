import java.io.*;
import java.nio.file.Files;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
// #if 0.9.1..
import java.nio.ByteBuffer;
import org.nd4j.aeron.ipc.NDArrayMessage;
import org.nd4j.linalg.lossfunctions.serde.RowVectorSerializer;
import org.nd4j.serde.base64.Nd4jBase64;
import org.nd4j.serde.binary.BinarySerde;
import org.nd4j.shade.jackson.databind.*;
import org.nd4j.shade.jackson.databind.module.SimpleModule;
// #end
// #if 0.9.1..beta3
import org.nd4j.shade.serde.jackson.VectorSerializer;
import org.nd4j.shade.serde.jackson.shaded.*;
// #end
// #if beta4..
import org.nd4j.serde.jackson.shaded.*;
// #end

/** Each way in which ND4J writes and reads one array. */
final class ArrayFormats {
    static void write(String form, INDArray array, File file) throws Exception {
        try (DataOutputStream out = new DataOutputStream(new FileOutputStream(file))) {
            switch (form) {
                case "nd4j" -> Nd4j.write(array, out);
                case "java" -> serialize(array, file);
                // #if ..0.4-rc3.10
                case "nd4j-text" -> Nd4j.writeTxt(array, file.getPath(), ",");
                // #else
                case "nd4j-text" -> Nd4j.writeTxt(array, file.getPath());
                // #end
                // #if ..0.9.1
                case "csv" -> Nd4j.writeNumpy(array, file.getPath(), ",");
                // #end
                // #if 0.9.1..
                case "binary-serde" -> BinarySerde.writeArrayToDisk(array, file);
                case "base64" -> out.writeBytes(Nd4jBase64.base64String(array));
                case "aeron" -> out.write(aeron(array));
                case "json-base64" -> out.write(json(new NDArraySerializer(), array));
                case "json-list" -> out.write(json(new RowVectorSerializer(), array));
                // #end
                // #if 0.9.1..beta3
                case "json-buffer" -> out.write(json(new VectorSerializer(), array));
                // #end
                // #if beta4..
                case "json" -> out.write(json(new NDArrayTextSerializer(), array));
                case "npy" -> Nd4j.writeAsNumpy(array, file);
                // #end
                // #if beta7..beta7
                case "kryo", "kryo-class" -> {
                    var output = new com.esotericsoftware.kryo.io.Output(out);
                    if (form.equals("kryo")) kryo(array).writeObject(output, array);
                    else kryo(array).writeClassAndObject(output, array);
                    output.flush();
                }
                // #end
                default -> throw new IllegalArgumentException(form);
            }
        }
    }

    static INDArray read(String form, File file) throws Exception {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
            return switch (form) {
                case "nd4j" -> Nd4j.read(in);
                // #if 0.9.1..
                case "nd4j-text" -> Nd4j.readTxt(file.getPath());
                case "csv" -> Nd4j.readNumpy(file.getPath(), ",");
                case "binary-serde" -> BinarySerde.readFromDisk(file);
                case "base64" -> Nd4jBase64.fromBase64(Files.readString(file.toPath()));
                case "json-base64" -> json(new NDArrayDeSerializer(), file);
                case "aeron" -> {
                    ByteBuffer bytes = ByteBuffer.allocateDirect((int) file.length()).put(in.readAllBytes()).rewind();
                    yield NDArrayMessage.fromBuffer(new org.agrona.concurrent.UnsafeBuffer(bytes), 0).getArr();
                }
                // #end
                // #if beta4..
                case "json" -> json(new NDArrayTextDeSerializer(), file);
                case "npy" -> Nd4j.createFromNpyFile(file);
                case "npz" -> Nd4j.createFromNpzFile(file).get("array");
                // #end
                // #if beta7..beta7
                case "kryo" -> kryo(Nd4j.zeros(1)).readObject(new com.esotericsoftware.kryo.io.Input(in), Nd4j.zeros(1).getClass());
                // #end
                default -> throw new IllegalArgumentException(form);
            };
        }
    }

    static void serialize(Object object, File file) throws IOException {
        try (ObjectOutputStream out = new ObjectOutputStream(new FileOutputStream(file))) {
            out.writeObject(object);
        }
        // #if ..0.4-rc3.8
        // This release gives each data set a random id.
        Fixtures.pinIds(file);
        // #end
    }

    // #if 0.9.1..
    private static byte[] aeron(INDArray array) {
        var message = NDArrayMessage.builder().arr(array).sent(1_700_000_000_000L).index(-1).dimensions(new int[] {-1}).build();
        var buffer = NDArrayMessage.toBuffer(message);
        byte[] bytes = new byte[buffer.capacity()];
        buffer.getBytes(0, bytes);
        return bytes;
    }

    private static byte[] json(JsonSerializer<INDArray> serializer, INDArray array) throws IOException {
        var module = new SimpleModule().addSerializer(INDArray.class, serializer);
        return new ObjectMapper().registerModule(module).writeValueAsBytes(array);
    }

    private static INDArray json(JsonDeserializer<INDArray> deserializer, File file) throws IOException {
        var module = new SimpleModule().addDeserializer(INDArray.class, deserializer);
        return new ObjectMapper().registerModule(module).readValue(file, INDArray.class);
    }
    // #end

    // #if beta7..beta7
    private static com.esotericsoftware.kryo.Kryo kryo(INDArray example) {
        var kryo = new com.esotericsoftware.kryo.Kryo();
        kryo.register(example.getClass(), new org.nd4j.kryo.Nd4jSerializer());
        return kryo;
    }
    // #end
}
