"""Turns files, folders, zips and pipes into episodes. Nothing here checks or stores them."""

from epigraph.readers.archives import Archive
from epigraph.readers.options import FORMAT_NAMES, ReadOptions
from epigraph.readers.results import Omission, Problem, Record
from epigraph.readers.walk import read

__all__ = ["FORMAT_NAMES", "Archive", "Omission", "Problem", "ReadOptions", "Record", "read"]
