"""PySide6"""
# ruff: noqa: F401

from . import _qt_core as QtCore
from ._qt_modules import QtGui, QtTest, QtWidgets
