"""Widgets that the pages share. No other part of the package imports Streamlit."""
