"""Talks to embedded servers by their URLs, as a user's program would."""

import kombu
import psycopg


def query(servers, statement, parameters=None):
    with psycopg.connect(servers.database_url) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else None


def write_note(servers):
    query(servers, "CREATE TABLE notes AS SELECT 'kept' AS note")


def has_note(servers):
    exists = query(servers, "SELECT to_regclass('notes') IS NOT NULL") == [(True,)]
    return exists and query(servers, "SELECT note FROM notes") == [("kept",)]


def redis_pid(servers):
    with kombu.Connection(servers.redis_url) as connection:
        return connection.default_channel.client.info()["process_id"]
