"""Importing this registers ECMAG with the Auto classes of transformers."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from ecmag.configuration_ecmag import ECMAGConfig
from ecmag.modeling_ecmag import ECMAGForSequenceClassification, ECMAGModel
from ecmag.preprocessing.tokenization_ecmag import ECMAGTokenizer

__all__ = ["ECMAGConfig", "ECMAGForSequenceClassification", "ECMAGModel", "ECMAGTokenizer"]

AutoConfig.register(ECMAGConfig.model_type, ECMAGConfig, exist_ok=True)
AutoModel.register(ECMAGConfig, ECMAGModel, exist_ok=True)
AutoModelForSequenceClassification.register(ECMAGConfig, ECMAGForSequenceClassification, exist_ok=True)
AutoTokenizer.register(ECMAGConfig, ECMAGTokenizer, exist_ok=True)
