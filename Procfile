release: epigraph migrate
web: epigraph api --host 0.0.0.0 --port "${PORT:-8000}"
extract: epigraph worker --role extract
graph: epigraph worker --role graph
embed: epigraph worker --role embed
beat: epigraph beat
