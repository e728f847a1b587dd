report:
  title: a short title
spring:
  profiles:
    active: table
