"""Crawl a site, judge every link, and question the result."""

# Every command and every parser process runs this file, so it imports nothing, not even `typing`.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from linkdiver import exception as exception
    from linkdiver.errors import InputError as InputError
    from linkdiver.exception import *  # noqa: F403
    from linkdiver.library.extract import *  # noqa: F403
    from linkdiver.library.link import *  # noqa: F403
    from linkdiver.library.links import *  # noqa: F403
    from linkdiver.library.page import *  # noqa: F403
    from linkdiver.library.run import *  # noqa: F403
    from linkdiver.library.url_lists import *  # noqa: F403
    from linkdiver.model.exit_status import ExitStatus as ExitStatus
    from linkdiver.model.link_type import LinkType as LinkType
    from linkdiver.query import LinkRecord as LinkRecord
    from linkdiver.query import PageRecord as PageRecord
    from linkdiver.query import QueryError as QueryError

    __version__: str
else:
    _NAMES_BY_MODULE = {
        "errors": "InputError",
        "exception": "NotExistsError TagNotExists BaseUrlNotExists CheckError NotCheckedWarning",
        "model.exit_status": "ExitStatus",
        "model.link_type": "LinkType",
        "query": "LinkRecord PageRecord QueryError",
        "library.extract": """
            extract_urls extract_image_urls extract_audio_urls extract_video_urls extract_stylesheet_urls
            extract_javascript_urls extract_script_urls extract_html_urls extract_webpage_urls extract_hyperlink_urls
            extract_resource_urls extract_weblink_urls extract_base_url Document create_document
        """,
        "library.link": "Link create_link",
        "library.links": "Links create_links get_urls_from_links",
        "library.page": "PageLink extract_links",
        "library.run": "Run check open_run",
        "library.url_lists": """
            make_url_absolute make_urls_absolute make_url_absoulute make_urls_absoulute
            filter_urls_by_scheme filter_urls_by_hostname filter_valid_urls filter_raw_valid_urls
        """,
    }
    _HOMES = {name: f"linkdiver.{module}" for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in _HOMES:
            value = getattr(import_module(_HOMES[name]), name)
        elif name == "exception":  # as in `except surflink.exception.TagNotExists`
            value = import_module("linkdiver.exception")
        elif name == "__version__":
            value = import_module("linkdiver.version").VERSION
        else:
            raise AttributeError(f"module 'linkdiver' has no attribute '{name}'")
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__} - {"TYPE_CHECKING"})
