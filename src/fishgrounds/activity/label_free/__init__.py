"""Recognising fishing without labels. No stored model depends on this, so it may change."""
