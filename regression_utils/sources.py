"""Where each measured file is published, and whose work it is."""

from typing import NamedTuple
from urllib.parse import quote

HOST = "https://raw.githubusercontent.com"


class Source(NamedTuple):
    """A file in somebody else's GitHub repository, pinned to one commit."""

    repository_and_commit: str
    path: str
    sha256: str
    credit: str

    @property
    def address(self) -> str:
        return f"{HOST}/{self.repository_and_commit}/{quote(self.path)}"


#: By the name under which a file is kept. book/data-sets.md gives the terms of use.
SOURCES = {
    "henan_aao_2020.csv": Source(
        "noneaddress/FilesOfCsietpp2021/32693aa49af4513f27d52051a68a39bc43f603f3",
        "有效数据V3.csv",
        "559d9c6ad72e0398a6bea327826dfe32778a0ec88863990b03564eb0fadb4773",
        "Wang, Zong, Yu, Zhou and Peng, Zhengzhou University",
    ),
    "water-treatment.data": Source(
        "brunoventurott/Visual_Analytics/150b0699701229a631e5a2a37745eeffa8c3e0c5",
        "water-treatment.data",
        "af2e632b370646ea9763b11aed54b30423f0c3b8a7fb1b7d23e1c922098a7a8a",
        "M. Poch, UCI Machine Learning Repository, doi:10.24432/C5FS4C",
    ),
    "muscatine_labs.csv": Source(
        "kesavadatta2410/Bio-Gas-Prediction/9fe1663ae77c2092c0bfe75629031e91fc2c86fb",
        "data/muscatine_datasets/LABS-raw.csv",
        "1c43d7d5b1acd5e7f8117c8a9594cb960ad91c98ef499390bb1eb256138bac97",
        "Schroer and Just, University of Iowa, doi:10.25820/data.006715",
    ),
    "CuyahogaTDS.rda": Source(
        "USGS-R/smwrData/dd3af58d47e8550cef021edb06198fe3db7aa27d",
        "data/CuyahogaTDS.rda",
        "fc9c8759b9d64607893e460dac109fa69a5f9b50a9f959e8205e1389ef0f765b",
        "US Geological Survey",
    ),
    "KlamathTP.rda": Source(
        "USGS-R/smwrData/dd3af58d47e8550cef021edb06198fe3db7aa27d",
        "data/KlamathTP.rda",
        "e447fff19b12468e47b83b9f80dc76443a681fd8e26554fde59002edafe99e4d",
        "US Geological Survey",
    ),
    "PugetNitrate.rda": Source(
        "USGS-R/smwrData/dd3af58d47e8550cef021edb06198fe3db7aa27d",
        "data/PugetNitrate.rda",
        "0740a7fd97b2c772aaa005f7cfe1a8d5346c619253e72dbdd6cb0a66dbe0788b",
        "US Geological Survey",
    ),
    "app1.calib.RData": Source(
        "USGS-R/rloadest/8a8119f0b34264fab3b4d32af1f497b4f7d521d2",
        "data/app1.calib.RData",
        "1a42276c6723c436618bd26e5dfb91e1db84d47753369e86a49b9ee1ebbac692",
        "US Geological Survey (Runkel and others, 2004)",
    ),
    "app2.calib.RData": Source(
        "USGS-R/rloadest/8a8119f0b34264fab3b4d32af1f497b4f7d521d2",
        "data/app2.calib.RData",
        "535bbc9c3c4b6bdf70c26f3e3cbadd00a519e45dff24bcca74cea7036dfe24ce",
        "US Geological Survey (Runkel and others, 2004)",
    ),
    "app2.est.RData": Source(
        "USGS-R/rloadest/8a8119f0b34264fab3b4d32af1f497b4f7d521d2",
        "data/app2.est.RData",
        "86f0794d96875138a992269125c9615c18fccc75aedc1b7a5fd3c596c868f236",
        "US Geological Survey (Runkel and others, 2004)",
    ),
    "app4.calib.RData": Source(
        "USGS-R/rloadest/8a8119f0b34264fab3b4d32af1f497b4f7d521d2",
        "data/app4.calib.RData",
        "5e1a2dd7bdf9b1d58b3e0b87268619bd8c7b46113a9b9ffe2f6e4b35e1d26ad9",
        "US Geological Survey (Runkel and others, 2004)",
    ),
    "app5.calib.RData": Source(
        "USGS-R/rloadest/8a8119f0b34264fab3b4d32af1f497b4f7d521d2",
        "data/app5.calib.RData",
        "327f41261fdbcc37d8d98bc8fde230d5519a456328e9480dbb71c40c1b3ad930",
        "US Geological Survey (Runkel and others, 2004)",
    ),
    "Choptank_eList.RData": Source(
        "DOI-USGS/EGRET/b1d2fec775f60a79f9d20e06a4b43cce8ccf5b01",
        "data/Choptank_eList.RData",
        "94833b3fa50a7ca7f4fd9086a862acfe7f861077f7860a028c7e47e5d315e8f6",
        "US Geological Survey",
    ),
    "TCEReg.rda": Source(
        "SwampThingPaul/NADA2/6554db1e9ae77dd115d93ca9afbfffe307d7f8e7",
        "data/TCEReg.rda",
        "f4c99d45fd860ddfa75f5dd9ebf77571fe6d0e13e1e3d40b7f2b0067725146ca",
        "Eckhardt and others, 1989, through D. Helsel's NADA2",
    ),
    "EPA.97.cadmium.111.df.rda": Source(
        "alexkowa/EnvStats/03583907dd53ef3f24ef496405af33db84989df2",
        "data/EPA.97.cadmium.111.df.rda",
        "5d7ffa4eb11d7d1682eb9563ae8e1af1995470bc12aab7b38802229ca1e3c5c8",
        "US EPA, through Gibbons and others, 1997, and EnvStats",
    ),
    "bear_brook_annual.csv": Source(
        "kaizadp/bbwm_recovery_ns/e0e35eadf843b379fbb5577c3dffda090e4dd434",
        "data/processed/stream_annual.csv",
        "e6e1c5fd53522933309f3f528d2aad2614cda537e13f4ed2cdf5e24e2ebb7029",
        "Patel and others, 2020, doi:10.1007/s10533-020-00711-5",
    ),
}
