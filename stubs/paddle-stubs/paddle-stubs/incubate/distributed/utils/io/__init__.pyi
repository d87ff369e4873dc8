from .dist_load import load as load
from .dist_save import save as save
from .dist_save import save_for_auto_inference as save_for_auto_inference
