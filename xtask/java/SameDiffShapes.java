// #if beta7..
import static org.nd4j.linalg.api.buffer.DataType.*;

import org.nd4j.autodiff.samediff.*;
import org.nd4j.enums.PadMode;
import org.nd4j.linalg.api.ops.impl.shape.*;
import org.nd4j.linalg.api.ops.impl.transforms.custom.MirrorPad;
import org.nd4j.linalg.api.ops.impl.transforms.IdentityN;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.StopGradient;

/** SameDiff's ops that move values, and do not change them. */
final class SameDiffShapes {
    static Sketch.Cases shapes() {
        var cases = new Sketch.Cases();
        cases.add("identity", g -> g.sd.identity(g.x(3, 4)));
        cases.add("reshape", g -> g.x(2, 3, 4).reshape(-1, 12));
        cases.add("reshape-across-rows", g -> g.x(2, 3, 4).reshape(4, -1, 2));
        cases.add("reshape-fixed", g -> g.x(2, 3, 4).reshape(6, 4));
        cases.add("reshape-by-constant", g -> g.sd.reshape(g.x(2, 3, 4), g.ints(-1, 2, 6)));
        cases.add("reshape-by-shape", g -> g.sd.reshape(g.x(2, 3, 4), g.y(6, 4).shape()));
        cases.add("reshape-as-tensorflow", g -> {
            SDVariable rows = g.sd.sizeAt(g.x(2, 3, 4), 0);
            return g.sd.reshape(g.x(2, 3, 4), g.sd.stack(0, rows, g.sd.constant(-1L))).mmul(g.w(12, 2));
        });
        cases.add("reshape-permuted", g -> g.x(2, 3, 4).permute(2, 1, 0).reshape(-1, 6));
        cases.add("permute", g -> g.x(2, 3, 4).permute(2, 0, 1));
        cases.add("permute-by-constant", g -> g.sd.permute(g.x(2, 3, 4), g.ints(0, 2, 1)));
        cases.add("transpose", g -> g.sd.transpose(g.x(2, 3, 4)));
        cases.add("expand-dims", g -> g.sd.expandDims(g.x(3, 4), 1));
        cases.add("expand-dims-last", g -> g.sd.expandDims(g.x(3, 4), -1));
        cases.add("squeeze", g -> g.sd.squeeze(g.x(2, 1, 4, 1), 1));
        cases.add("squeeze-last", g -> g.sd.squeeze(g.x(2, 1, 4, 1), -1));
        cases.add("concat", g -> g.sd.concat(1, g.x(3, 4), g.y(3, 2), g.x(3, 4)));
        cases.add("concat-rows", g -> g.sd.concat(0, g.x(3, 4), g.w(2, 4)));
        cases.add("concat-last", g -> g.sd.concat(-1, g.x(2, 3, 4), g.x(2, 3, 1)));
        cases.add("stack", g -> g.sd.stack(1, g.x(3, 4), g.y(3, 4)));
        cases.add("stack-last", g -> g.sd.stack(-1, g.x(3, 4), g.y(3, 4)));
        cases.addAll("unstack", g -> g.sd.unstack(g.x(2, 3, 4), 1, 3));
        cases.add("tile", g -> g.sd.tile(g.x(3, 4), 2, 3));
        cases.add("tile-by-constant", g -> g.sd.tile(g.x(3, 4), g.ints(1, 2)));
        cases.add("reverse", g -> g.sd.reverse(g.x(2, 3, 4), 1, 2));
        cases.add("shape", g -> g.x(2, 3, 4).shape());
        cases.add("size", g -> g.sd.size(g.x(2, 3, 4)));
        cases.add("size-at", g -> g.sd.sizeAt(g.x(2, 3, 4), -1));
        cases.add("rank", g -> g.sd.rank(g.x(2, 3, 4)));
        cases.add("zeros-like", g -> g.sd.zerosLike(g.x(3, 4)));
        cases.add("ones-like", g -> g.sd.onesLike(g.x(3, 4)));
        cases.add("ones-like-integers", g -> g.sd.onesLike(g.x(3, 4), INT));
        cases.add("fill", g -> g.sd.fill(g.x(3, 4).shape(), FLOAT, 2.5));
        cases.add("range", g -> g.sd.range(1, 4, 0.75, FLOAT));
        cases.add("range-by-variables", g -> g.sd.range(g.sd.constant(0L), g.sd.sizeAt(g.x(3, 4), 0), g.sd.constant(1L), LONG));
        // #if M2.1..
        cases.addAll("split", g -> g.sd.split(g.x(3, 4), 2, 1));
        cases.addAll("split-unevenly", g -> g.sd.splitV(g.x(3, 4), g.ints(1, 3), 2, 1));
        // #end
        return cases;
    }

    static Sketch.Cases indexing() {
        var cases = new Sketch.Cases();
        int[][] amounts = {{0, 0}, {2, 1}, {1, 2}};
        cases.add("pad", g -> g.sd.nn.pad(g.x(2, 3, 4), g.ints(amounts), 1.5));
        cases.add("pad-rows", g -> g.sd.nn.pad(g.x(3, 4), g.ints(new int[][] {{1, 0}, {0, 0}}), 0));
        for (PadMode mode : PadMode.values()) {
            cases.add("pad-" + mode, g -> g.sd.nn.pad(g.x(2, 3, 4), g.ints(amounts), mode, -2));
        }
        cases.add("slice", g -> g.sd.slice(g.x(2, 3, 4), new int[] {0, 1, 1}, 1, 2, 2));
        cases.add("slice-to-the-end", g -> g.sd.slice(g.x(2, 3, 4), new int[] {0, 1, 2}, -1, -1, 1));
        cases.add("slice-by-variables", g -> g.sd.slice(g.x(2, 3, 4), g.ints(0, 1, 0), g.ints(-1, 2, 3)));
        cases.add("slice-by-shape", g -> g.sd.slice(g.x(6, 4), g.ints(1, 1), g.y(3, 2).shape().castTo(INT)));
        cases.add("strided", g -> strided(g, new long[][] {{0, 0, 1}, {2, 3, 4}, {1, 2, 2}}, 0, 0, 0, 0, 0));
        cases.add("strided-from-the-end", g -> strided(g, new long[][] {{0, -2, -3}, {2, 3, -1}, {1, 1, 1}}, 0, 0, 0, 0, 0));
        cases.add("strided-masked", g -> strided(g, new long[][] {{1, 1, 1}, {1, 2, 2}, {1, 1, 1}}, 0b011, 0b101, 0, 0, 0));
        cases.add("strided-ellipsis", g -> strided(g, new long[][] {{1, 0, 1}, {2, 0, 3}, {1, 1, 1}}, 0, 0, 0b010, 0, 0));
        cases.add("strided-new-axis", g -> strided(g, new long[][] {{0, 0, 1, 0}, {2, 0, 3, 4}, {1, 1, 1, 1}}, 0, 0, 0, 0b0010, 0));
        cases.add("strided-shrunk", g -> strided(g, new long[][] {{0, -1, 0}, {0, 0, 0}, {1, 1, 1}}, 0b101, 0b101, 0, 0, 0b010));
        cases.add("strided-fewer-axes", g -> strided(g, new long[][] {{1}, {2}, {1}}, 0, 0, 0, 0, 0));
        cases.add("get", g -> g.x(2, 3, 4).get(SDIndex.all(), SDIndex.point(1), SDIndex.interval(1, 3)));
        cases.add("get-last", g -> g.x(2, 3, 4).get(SDIndex.all(), SDIndex.all(), SDIndex.point(-1)));
        cases.add("get-one", g -> g.x(3, 4).get(SDIndex.point(2), SDIndex.point(1)));
        cases.add("get-side", g -> g.x(3, 4).shape().get(SDIndex.point(0)));
        // #if M2.1..
        cases.add("strided-by-variables", g -> g.sd.stridedSlice(g.x(6, 4), g.ints(1, 0), g.y(3, 2).shape().castTo(INT), g.ints(1, 1)));
        // #end
        cases.add("gather", g -> g.sd.gather(g.x(2, 3, 4), new int[] {3, 0, 3}, 2));
        cases.add("gather-one", g -> g.sd.gather(g.x(2, 3, 4), new int[] {1}, 1));
        cases.add("gather-scalar", g -> g.sd.gather(g.x(2, 3, 4), g.sd.constant(1), 1));
        cases.add("gather-embedding", g -> g.sd.gather(g.w(5, 3), g.integers(INT, 0, 5, 2, 4), 0));
        cases.add("gather-rows", g -> g.sd.gather(g.x(3, 4), g.integers(LONG, 0, 3, 3), 0));
        cases.add("gather-last", g -> g.sd.gather(g.x(3, 4), g.ints(2, 1), -1));
        cases.add("gather-nd", g -> g.sd.gatherNd(g.x(2, 3, 4), g.ints(new int[][] {{1, 2}, {0, 1}, {1, 0}})));
        cases.add("one-hot", g -> g.sd.oneHot(g.integers(INT, 0, 5, 2, 4), 5));
        cases.add("one-hot-inside", g -> g.sd.oneHot(g.integers(INT, 0, 5, 2, 4), 5, 1, 0.75, -0.25));
        cases.add("one-hot-outside-depth", g -> g.sd.oneHot(g.integers(INT, -2, 5, 6), 3, -1, 1, 0));
        cases.add("one-hot-integers", g -> g.sd.oneHot(g.integers(LONG, 0, 3, 3), 3, 0, 7, 2, INT));
        return cases;
    }

    /** The forms that only an import from TensorFlow has, with settings among the inputs. */
    static Sketch.Cases imported() {
        var cases = new Sketch.Cases();
        cases.addAll("stop-gradient", g -> g.bare(new StopGradient(), g.x(3, 4)).outputVariables());
        cases.addAll("identity-n", g -> g.bare(new IdentityN(), g.x(3, 4), g.y(3, 2)).outputVariables());
        cases.addAll("gather", g -> g.bare(new Gather(), g.x(3, 4), g.ints(3, 1), g.sd.constant(1)).outputVariables());
        cases.addAll("expand-dims", g -> g.bare(new ExpandDims(), g.x(3, 4), g.sd.constant(-2)).outputVariables());
        cases.addAll("transpose", g -> g.bare(new Transpose(), g.x(2, 3, 4), g.ints(1, 2, 0)).outputVariables());
        cases.addAll("squeeze-all", g -> g.bare(new Squeeze(), g.w(2, 1, 4, 1)).outputVariables());
        cases.addAll("concat", g -> {
            var concat = g.bare(new Concat(), g.x(3, 4), g.y(3, 2), g.sd.constant(1));
            concat.addBArgument(true);
            setField(concat, "isDynamicAxis", true);
            return concat.outputVariables();
        });
        cases.addAll("one-hot", g -> {
            var oneHot = g.bare(new OneHot(), g.integers(INT, 0, 5, 2, 4), g.sd.constant(5), g.sd.constant(3f), g.sd.constant(-1f));
            oneHot.addIArgument(-1);
            return oneHot.outputVariables();
        });
        for (int mode : new int[] {0, 1}) {
            cases.addAll("mirror-pad-" + mode, g -> {
                var pad = g.bare(new MirrorPad(), g.x(3, 4), g.ints(new int[][] {{1, 2}, {3, 0}}));
                pad.addIArgument(mode);
                return pad.outputVariables();
            });
        }
        return cases;
    }

    private static void setField(Object op, String name, Object value) {
        try {
            var field = op.getClass().getDeclaredField(name);
            field.setAccessible(true);
            field.set(op, value);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** {@code ranges} has the starts, the ends and the strides. */
    private static SDVariable strided(Sketch g, long[][] ranges, int openStarts, int openEnds, int ellipsis, int newAxes, int shrunk) {
        return g.sd.stridedSlice(g.x(2, 3, 4), ranges[0], ranges[1], ranges[2], openStarts, openEnds, ellipsis, newAxes, shrunk);
    }
}
// #end
