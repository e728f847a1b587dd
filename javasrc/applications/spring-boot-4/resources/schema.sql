create table status (text varchar(20));
insert into status values ('workload done');
