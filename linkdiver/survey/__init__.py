"""The survey: runs a script on the pages of many sites, by default an inventory of embedded documents."""
