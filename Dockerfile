FROM debian:13-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends openjdk-25-jdk-headless maven gcc libc6-dev
COPY . /src
RUN mkdir /opt/hotline && tar -xzf "$(/src/hotline package)" -C /opt/hotline --strip-components 1

FROM debian:13-slim
# A whole JDK, since the store compiles a class as it opens.  git is for source text at a commit.
RUN apt-get update && apt-get install -y --no-install-recommends openjdk-25-jdk-headless  git \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --user-group --create-home hotline \
  && install -d -o hotline -g hotline /data \
  && ln -s /opt/hotline/bin/hotline /usr/local/bin/hotline
COPY --from=build /opt/hotline /opt/hotline
USER 10001:10001
WORKDIR /data
EXPOSE 8470
ENTRYPOINT ["hotline"]
CMD ["--help"]
