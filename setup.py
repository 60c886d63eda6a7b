"""Installs the three outer folders inside the `linkdiver` package. scrapyd-deploy needs this file too."""

from setuptools import find_packages, setup

OUTER = {f"linkdiver.{folder}": folder for folder in ("spiders", "pipelines", "reports")}

setup(
    packages=[*find_packages(include=["linkdiver", "linkdiver.*"]), *OUTER],
    package_dir={"linkdiver": "linkdiver", **OUTER},
    package_data={"": ["py.typed", "*.sql", "*.js", "templates/**/*", "static/**/*"]},
    include_package_data=False,
)
