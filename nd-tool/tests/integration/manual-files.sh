# Makes the files that the manual's commands name. $1 is the repository.
set -e
new=$1/fixtures/1.0.0-M2.1
mkdir -p uploads .local/share/bash-completion/completions

for name in model before; do cp "$new/models/with-normalizer.zip" $name.zip; done
for name in after new uploads/model; do cp "$new/models/adam.zip" $name.zip; done
cp "$new/layers/graph.zip" graph.zip
cp "$new/layers/graves-lstm.zip" sequences.zip
cp "$new/datasets/masked.bin" padded.bin
nd convert padded.bin padded.npy --tensor features
nd convert padded.bin mask.npy --tensor features_mask
cp "$new/graphs/classifier.fb" classifier.fb
cp "$new/scores/flowers.zip" classifier.zip
printf '0\n255\n' >range.csv
printf 'daisy\niris\npoppy\n' >classes.txt
cp "$1/fixtures/0.9.1/models/adam.zip" old.zip
cp "$1/fixtures/pytorch/classifier-dynamo-23-any.onnx" from-pytorch.onnx
head -c $(($(wc -c <after.zip) - 100)) after.zip >cut.zip
nd inspect after.zip --config >configuration.json
nd convert after.zip weights.npz

for name in iris raw measurements; do cp "$1/nd-serde/examples/flowers.csv" $name.csv; done
cut -d, -f1-4 iris.csv >data.csv
printf 'a,b,c,d,e,f,g,h,price\n1,2,3,4,5,6,7,8,9\n' >houses.csv
nd dataset pack iris.csv batch.bin --label-column species --one-hot
nd dataset pack iris.csv batches --label-column species --one-hot --batch-size 4
for name in x.npy x.bin array.npy array.bin left.npy features.npy; do nd convert data.csv $name --dtype float32; done
for name in right predictions; do nd convert data.csv $name.npy --columns 0-1; done
printf 'a,b,c,d,e,f\n1,2,3,4,5,6\n2,3,4,5,6,8\n' |
    nd normalizer fit - --kind standardize --labels --label-column e,f --output normalizer.bin

for name in vectors.bin vectors.zip vectors.txt GoogleNews.bin.gz; do
    nd convert "$1/nd-word2vec/examples/words.txt" $name
done

mkdir -p digits/0 digits/1 runs
cp "$new/layers/convolution-flat-input.zip" mnist.zip
for name in seven digits/0/a digits/1/a; do cp "$1/nd-tool/tests/integration/seven.png" $name.png; done
cp "$new/layers/lstm.zip" lstm.zip
printf 'x,y,z,state\n1,2,3,up\n4,5,6,down\n' >runs/run-1.csv
printf 'x,y,z,state\n1,2,3,up\n' >runs/run-2.csv
nd convert model.zip model.onnx
