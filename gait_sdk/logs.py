"""Loggers whose messages hold no passwords, wherever an application sends them."""

import logging

from gait_sdk.urls import hide_passwords


def get_logger(name: str) -> logging.Logger:
    logger = logging.getLogger(name)
    logger.addFilter(_hide_passwords)
    return logger


def _hide_passwords(record: logging.LogRecord) -> bool:
    record.msg, record.args = hide_passwords(record.getMessage()), ()
    return True
