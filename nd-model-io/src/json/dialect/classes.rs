//! The Java classes behind the names of the older dialect.

use crate::json::{LAYERS, PREPROCESSORS};

/// Each entry is a class below the package, after `name=` if it goes by another than its simple name.
fn find(package: &str, table: &str, name: &str) -> Option<String> {
    for entry in table.split_whitespace() {
        let (alias, class) = entry.split_once('=').unwrap_or(("", entry));
        let simple_name = class.rsplit('.').next().unwrap_or(class);
        if alias.eq_ignore_ascii_case(name) || simple_name.eq_ignore_ascii_case(name) {
            return Some(format!("{package}{class}"));
        }
    }
    None
}

pub(super) fn layer(name: &str) -> Option<String> {
    const TABLE: &str = "dense=DenseLayer output=OutputLayer rnnoutput=RnnOutputLayer loss=LossLayer
        convolution=ConvolutionLayer convolution1d=Convolution1DLayer subsampling=SubsamplingLayer
        subsampling1d=Subsampling1DLayer BatchNormalization LocalResponseNormalization embedding=EmbeddingLayer
        activation=ActivationLayer dropout=DropoutLayer AutoEncoder RBM LSTM GravesLSTM GravesBidirectionalLSTM
        GlobalPooling=GlobalPoolingLayer zeroPadding=ZeroPaddingLayer zeroPadding1d=ZeroPadding1DLayer
        ElementWiseMult=misc.ElementWiseMultiplicationLayer CenterLossOutputLayer CnnLossLayer RnnLossLayer
        Upsampling1D Upsampling2D Deconvolution2D SeparableConvolution2D SpaceToDepthLayer SpaceToBatchLayer
        Convolution2D Pooling2D Pooling1D convolutional.Cropping2D misc.FrozenLayer objdetect.Yolo2OutputLayer
        recurrent.Bidirectional recurrent.SimpleRnn recurrent.LastTimeStep util.MaskLayer util.MaskZeroLayer
        variational.VariationalAutoencoder";
    find(LAYERS, TABLE, name)
}

pub(super) fn vertex(name: &str) -> Option<String> {
    const TABLE: &str = "LayerVertex MergeVertex ElementWiseVertex SubsetVertex StackVertex UnstackVertex ScaleVertex
        ShiftVertex L2Vertex L2NormalizeVertex ReshapeVertex PoolHelperVertex PreprocessorVertex
        rnn.LastTimeStepVertex rnn.DuplicateToTimeSeriesVertex rnn.ReverseTimeSeriesVertex";
    find("org.deeplearning4j.nn.conf.graph.", TABLE, name)
}

pub(super) fn preprocessor(name: &str) -> Option<String> {
    const TABLE: &str = "cnnToFeedForward=CnnToFeedForwardPreProcessor feedForwardToCnn=FeedForwardToCnnPreProcessor
        rnnToFeedForward=RnnToFeedForwardPreProcessor feedForwardToRnn=FeedForwardToRnnPreProcessor
        cnnToRnn=CnnToRnnPreProcessor rnnToCnn=RnnToCnnPreProcessor composableInput=ComposableInputPreProcessor
        binomialSampling=BinomialSamplingPreProcessor unitVariance=UnitVarianceProcessor
        zeroMean=ZeroMeanPrePreProcessor zeroMeanAndUnitVariance=ZeroMeanAndUnitVariancePreProcessor";
    const KERAS: &str = "TensorFlowCnnToFeedForwardPreProcessor KerasFlattenRnnPreprocessor ReshapePreprocessor PermutePreprocessor";
    find(PREPROCESSORS, TABLE, name)
        .or_else(|| find("org.deeplearning4j.nn.modelimport.keras.preprocessors.", KERAS, name))
}

pub(super) fn activation(name: &str) -> Option<String> {
    const TABLE: &str = "Cube ELU HardSigmoid HardTanH Identity leakyrelu=LReLU RationalTanh RectifiedTanh ReLU ReLU6 RReLU
        SELU Sigmoid Softmax SoftPlus SoftSign Swish TanH ThresholdedReLU GELU Mish";
    find("org.nd4j.linalg.activations.impl.Activation", TABLE, name)
}

const LOSSES: &str = "org.nd4j.linalg.lossfunctions.impl.Loss";

pub(super) fn loss(name: &str) -> Option<String> {
    const TABLE: &str = "BinaryXENT CosineProximity Hinge KLD MAE MAPE L1 L2 MCXENT MSE MSLE NegativeLogLikelihood Poisson
        SquaredHinge MultiLabel FMeasure MixtureDensity";
    find(LOSSES, TABLE, name)
}

/// The class for a constant of the old `LossFunction` enum.
pub(super) fn named_loss(name: &str) -> Option<String> {
    const TABLE: &str =
        "XENT=BinaryXENT SQUARED_LOSS=L2 RECONSTRUCTION_CROSSENTROPY=KLD EXPLL=Poisson";
    find(LOSSES, TABLE, name).or_else(|| loss(name))
}

pub(super) fn distribution(name: &str) -> Option<String> {
    const TABLE: &str = "Gaussian=GaussianReconstructionDistribution Bernoulli=BernoulliReconstructionDistribution
        Exponential=ExponentialReconstructionDistribution Composite=CompositeReconstructionDistribution
        LossWrapper=LossFunctionWrapper";
    find("org.deeplearning4j.nn.conf.layers.variational.", TABLE, name)
}

pub(super) fn updater(name: &str) -> Option<String> {
    const TABLE: &str = "Sgd Adam AdaMax AdaDelta Nesterovs Nadam AdaGrad RmsProp NONE=NoOp";
    find("org.nd4j.linalg.learning.config.", TABLE, name)
}

pub(super) fn weight_init(name: &str) -> Option<String> {
    const TABLE: &str = "Xavier XAVIER_UNIFORM=XavierUniform XAVIER_LEGACY=XavierLegacy XAVIER_FAN_IN=Normal Normal Relu
        RELU_UNIFORM=ReluUniform Uniform SIGMOID_UNIFORM=SigmoidUniform LECUN_NORMAL=Normal LECUN_UNIFORM=LecunUniform Identity";
    find("org.deeplearning4j.nn.weights.WeightInit", TABLE, name)
}
