spring:
  application:
    name: statuses
