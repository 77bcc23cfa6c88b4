# splitvote with every extra. The same image runs the coordinator, Prefect, MLflow and Dask, so
# that all of them have the same versions. Build it from the top of the checkout.
FROM python:3.11.7-slim-bookworm AS build
RUN python -m venv /opt/splitvote
COPY . /source
RUN /opt/splitvote/bin/pip install --no-cache-dir --constraint /source/requirements.lock \
    '/source[auth,dask,postgres,s3]'

FROM python:3.11.7-slim-bookworm
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home splitvote \
    && install -d -o splitvote -g splitvote -m 700 /data
COPY --from=build /opt/splitvote /opt/splitvote
COPY infra/service.sh /service.sh
ENV PATH=/opt/splitvote/bin:$PATH SPLITVOTE_HOME=/data DATA=/data
USER splitvote
WORKDIR /data
ENTRYPOINT ["splitvote"]
CMD ["--help"]
