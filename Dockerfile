FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/epigraph \
    && /opt/epigraph/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 epigraph
COPY --from=build /opt/epigraph /opt/epigraph
ENV PATH=/opt/epigraph/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/epigraph
# Local models are downloaded here. A volume mounted on it takes its owner from the image.
RUN mkdir .cache
EXPOSE 8000
ENTRYPOINT ["epigraph"]
CMD ["worker"]
