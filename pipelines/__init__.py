"""The item pipelines. Installed as `linkdiver.pipelines`."""
